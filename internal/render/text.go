package render

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/report"
)

// Width is the most columns that the text format uses.
const Width = 100

var colours = map[evidence.Status]string{
	evidence.Pass: "1;32", evidence.Regression: "1;31", evidence.Error: "1;31", evidence.Inconclusive: "1;33",
}

type textWriter struct {
	*bufio.Writer
	colour bool
}

func (w textWriter) paint(text string, tone evidence.Status) string {
	if code := colours[tone]; w.colour && code != "" {
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	return text
}

// wrap breaks text into lines of a width, at spaces where it can.
func wrap(text string, width int) (lines []string) {
	for text = Visible(text); runewidth.StringWidth(text) > width; {
		line := runewidth.Truncate(text, width, "")
		if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > 0 {
			line = text[:space]
		}
		lines, text = append(lines, line), strings.TrimPrefix(text[len(line):], " ")
	}
	return append(lines, text)
}

func (w textWriter) paragraph(text string, tone evidence.Status) {
	for _, line := range wrap(text, Width) {
		fmt.Fprintln(w, w.paint(line, tone))
	}
}

func writeText(out io.Writer, d *report.Document, colour bool) error {
	w := textWriter{bufio.NewWriter(out), colour}
	const labelWidth = 11
	for _, fact := range d.Facts {
		value := strings.Join(wrap(fact.Value, Width-labelWidth), "\n"+strings.Repeat(" ", labelWidth))
		fmt.Fprintf(w, "%-*s%s\n", labelWidth, fact.Label, value)
	}
	if len(d.Facts) > 0 {
		fmt.Fprintln(w)
	}
	for _, tables := range [][]report.Table{d.Lead, d.Details, d.Findings} {
		for _, t := range tables {
			if err := w.table(t); err != nil {
				return err
			}
		}
	}
	for _, note := range d.Notes {
		w.paragraph(note, "")
	}
	if len(d.Notes) > 0 {
		fmt.Fprintln(w)
	}
	w.paragraph(d.Headline, d.Verdict)
	return w.Flush()
}

func (w textWriter) table(t report.Table) error {
	var header []string
	var alignment tw.Alignment
	for _, column := range t.Columns {
		header, alignment = append(header, column.Name), append(alignment, tw.AlignRight)
		if column.Width > 0 {
			alignment[len(alignment)-1] = tw.AlignLeft
		}
	}
	var drawn bytes.Buffer
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}), tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithRowAutoWrap(tw.WrapNone))
	table.Header(header)
	rows := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		for j, entry := range row {
			text := Visible(entry.Text)
			if width := t.Columns[j].Width; width > 0 {
				text = strings.Join(wrap(entry.Text, width), "\n")
			}
			rows[i] = append(rows[i], w.paint(text, entry.Tone))
		}
	}
	if err := errors.Join(table.Bulk(rows), table.Render()); err != nil {
		return err
	}
	w.paragraph(t.Title, "")
	for line := range strings.Lines(drawn.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
	if t.Caption != "" {
		w.paragraph(t.Caption, "")
	}
	fmt.Fprintln(w)
	return nil
}
