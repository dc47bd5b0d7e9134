// Package report renders outcomes. Each is first laid out as a Document, which
// every format can then write.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// A Format is a way to write a document.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
	Benchfmt Format = "benchfmt"
)

// SampleFormats can write the result of a run, and Formats any document.
var (
	SampleFormats = []Format{Text, JSON, Markdown, HTML, Benchfmt}
	Formats       = SampleFormats[:4]
)

// A Document is an outcome in words and tables. Its strings are plain text,
// and may be the user's: each format escapes them.
type Document struct {
	// Verdict is empty for a document that judges nothing.
	Verdict  evidence.Status
	Headline string
	Facts    []Fact
	// Lead comes first. Findings need attention. Details are the full figures, which a page folds away.
	Lead, Findings, Details []Table
	Notes                   []string

	// data is the JSON form, and result is nil unless there are samples.
	data     any
	result   *gate.Result
	failures []evidence.Failure
	// curves are the plots of a history.
	curves []curvePlot
}

// A Fact is a labelled line at the top.
type Fact struct{ Label, Value string }

// A Table has a title, and may have a caption that explains it.
type Table struct {
	Title, Caption string
	Columns        []Column
	Rows           [][]Entry
}

// A Column holds text of up to Width, or figures if Width is 0.
type Column struct {
	Name  string
	Width int
}

// An Entry is one place in a table. Its Tone, if any, is the status that colours it.
type Entry struct {
	Text string
	Tone evidence.Status
}

func figures(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

func (t *Table) add(texts ...string) {
	row := make([]Entry, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
}

func filled(tables ...Table) (kept []Table) {
	for _, t := range tables {
		if len(t.Rows) > 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

func (d *Document) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// Write renders the document. Only text is ever coloured.
func (d *Document) Write(out io.Writer, format Format, colour bool) error {
	switch format {
	case JSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(d.data)
	case Markdown:
		return d.writeMarkdown(out)
	case HTML:
		return d.writeHTML(out)
	case Benchfmt:
		return d.writeBenchfmt(out)
	default:
		return d.writeText(out, colour)
	}
}

// Visible spells out what a terminal or a page would obey, hide or break a line at.
func Visible(text string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if hidden(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// ErrorLines is a message of several lines, each made Visible.
func ErrorLines(err error) []string {
	lines := strings.Split(strings.ReplaceAll(err.Error(), "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	return lines
}
