package report

import (
	"bufio"
	"bytes"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
)

var (
	markup = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "|", "&#124;", "`", "&#96;", `\`, `\\`,
		"*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`, "#", `\#`, "://", `\://`, "www.", `www\.`)
	// Inside a word an underscore is only an underscore, and an @ mentions nobody.
	outerUnderscores = regexp.MustCompile(`\b_+|_+\b`)
	mention          = regexp.MustCompile(`\B@`)
)

func inMarkdown(text string) string {
	text = markup.Replace(Visible(strings.TrimSpace(text)))
	text = outerUnderscores.ReplaceAllStringFunc(text, func(run string) string { return strings.Repeat(`\_`, len(run)) })
	return mention.ReplaceAllString(text, "@&#8203;")
}

func (d *Document) writeMarkdown(out io.Writer) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "## embedbench: %s\n\n", inMarkdown(d.Headline))
	for _, fact := range d.Facts {
		fmt.Fprintf(w, "- **%s**: %s\n", inMarkdown(fact.Label), inMarkdown(fact.Value))
	}
	for _, t := range slices.Concat(d.Lead, d.Findings) {
		fmt.Fprintf(w, "\n### %s\n", inMarkdown(t.Title))
		markdownTable(w, t)
	}
	for _, note := range d.Notes {
		fmt.Fprintf(w, "\n> Note: %s\n", inMarkdown(note))
	}
	for _, t := range d.folded() {
		fmt.Fprintf(w, "\n<details><summary>%s</summary>\n", html.EscapeString(t.Title))
		markdownTable(w, t)
		fmt.Fprint(w, "\n</details>\n")
	}
	return w.Flush()
}

// folded are the tables that a page keeps out of the way.
func (d *Document) folded() []Table {
	if d.result == nil {
		return d.Details
	}
	return append(slices.Clip(d.Details), provenanceTable(d.result.Policy))
}

func markdownTable(w io.Writer, t Table) {
	header, rule := "\n|", "\n|"
	for _, column := range t.Columns {
		header += " " + column.Name + " |"
		if column.Width == 0 {
			rule += "--:|"
		} else {
			rule += ":--|"
		}
	}
	fmt.Fprintln(w, header+rule)
	for _, row := range t.Rows {
		fmt.Fprint(w, "|")
		for _, entry := range row {
			text := inMarkdown(entry.Text)
			if entry.Tone == evidence.Regression {
				text = "**" + text + "**"
			}
			fmt.Fprintf(w, " %s |", text)
		}
		fmt.Fprintln(w)
	}
	if t.Caption != "" {
		fmt.Fprintf(w, "\n%s\n", inMarkdown(t.Caption))
	}
}

// WriteFailure is the Markdown for a run that could not compare. An indented block cannot be closed from inside.
func WriteFailure(out io.Writer, failure error) error {
	_, err := fmt.Fprintf(out, "## embedbench: could not compare\n\n    %s\n", strings.Join(ErrorLines(failure), "\n    "))
	return err
}

// WriteMarkdownWithin writes the document in at most so many bytes. It leaves out the
// folded tables first, and then all from the line that would not fit.
func (d *Document) WriteMarkdownWithin(out io.Writer, limit int) error {
	const cutNote = "\n> Note: this summary was cut to fit. `embedbench report` shows all of the evidence.\n"
	var whole bytes.Buffer
	if err := d.writeMarkdown(&whole); err != nil {
		return err
	}
	text := whole.Bytes()
	if len(text) > limit {
		text, _, _ = bytes.Cut(text, []byte("\n<details>"))
		text = text[:max(0, min(len(text), limit-len(cutNote)))]
		text = append(text[:bytes.LastIndexByte(text, '\n')+1], cutNote...)
	}
	_, err := out.Write(text)
	return err
}
