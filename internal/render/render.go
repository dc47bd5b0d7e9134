// Package render writes a report.Document as text, JSON, Markdown, HTML or Go benchmark lines.
// A document can hold the user's text, so each format escapes it.
package render

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/embedbench/embedbench/internal/report"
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

// Write renders the document. Only text is ever coloured.
func Write(out io.Writer, d *report.Document, format Format, colour bool) error {
	switch format {
	case JSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(jsonOf(d))
	case Markdown:
		return writeMarkdown(out, d)
	case HTML:
		return writeHTML(out, d)
	case Benchfmt:
		return writeBenchfmt(out, d)
	default:
		return writeText(out, d, colour)
	}
}

// Visible escapes non-graphic characters, such as control codes and line breaks, and replaces invalid UTF-8.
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
