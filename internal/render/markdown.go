package render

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
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

var (
	markup = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "|", "&#124;", "`", "&#96;", `\`, `\\`,
		"*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`, "#", `\#`, "://", `\://`, "www.", `www\.`)
	// Underscores and @ have no Markdown meaning inside a word, so only the others are escaped.
	outerUnderscores = regexp.MustCompile(`\b_+|_+\b`)
	mention          = regexp.MustCompile(`\B@`)
)

func escapeMarkdown(text string) string {
	text = markup.Replace(Visible(strings.TrimSpace(text)))
	text = outerUnderscores.ReplaceAllStringFunc(text, func(run string) string { return strings.Repeat(`\_`, len(run)) })
	return mention.ReplaceAllString(text, "@&#8203;")
}

func writeMarkdown(out io.Writer, d *report.Document) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "## embedbench: %s\n\n", escapeMarkdown(d.Headline))
	for _, fact := range d.Facts {
		fmt.Fprintf(w, "- **%s**: %s\n", escapeMarkdown(fact.Label), escapeMarkdown(fact.Value))
	}
	for _, t := range slices.Concat(d.Lead, d.Findings) {
		fmt.Fprintf(w, "\n### %s\n", escapeMarkdown(t.Title))
		markdownTable(w, t)
	}
	for _, note := range d.Notes {
		fmt.Fprintf(w, "\n> Note: %s\n", escapeMarkdown(note))
	}
	for _, t := range collapsed(d) {
		fmt.Fprintf(w, "\n<details><summary>%s</summary>\n", html.EscapeString(t.Title))
		markdownTable(w, t)
		fmt.Fprint(w, "\n</details>\n")
	}
	return w.Flush()
}

// collapsed returns the tables that Markdown and HTML collapse.
func collapsed(d *report.Document) []report.Table {
	if d.Result == nil {
		return d.Details
	}
	return append(slices.Clip(d.Details), provenanceTable(d.Result.Policy))
}

func markdownTable(w io.Writer, t report.Table) {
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
			text := escapeMarkdown(entry.Text)
			if entry.Tone == evidence.Regression {
				text = "**" + text + "**"
			}
			fmt.Fprintf(w, " %s |", text)
		}
		fmt.Fprintln(w)
	}
	if t.Caption != "" {
		fmt.Fprintf(w, "\n%s\n", escapeMarkdown(t.Caption))
	}
}

// MarkdownWithin renders the document in at most limit bytes. If it is too long, the collapsed
// tables are dropped, and the rest is cut at the last line that fits.
func MarkdownWithin(d *report.Document, limit int) []byte {
	const cutNote = "\n> Note: this summary was cut to fit. `embedbench report` shows all of the evidence.\n"
	var whole bytes.Buffer
	_ = writeMarkdown(&whole, d) // Writing to memory cannot fail.
	text := whole.Bytes()
	if len(text) > limit {
		text, _, _ = bytes.Cut(text, []byte("\n<details>"))
		text = text[:max(0, min(len(text), limit-len(cutNote)))]
		text = append(text[:bytes.LastIndexByte(text, '\n')+1], cutNote...)
	}
	return text
}

// provenanceTable lists the digests and run details that are too long for the text format.
func provenanceTable(p evidence.Policy) report.Table {
	t := report.Table{Title: "Provenance", Columns: []report.Column{{Name: "of", Width: 1}, {Name: "what", Width: 1}, {Name: "value", Width: 1}}}
	for _, of := range side.Both {
		if w := p.Workers.Of(of); w != nil {
			for _, fact := range [][2]string{
				{"module", w.Engine.Module}, {"sum", w.Engine.Sum}, {"revision", w.Engine.Revision},
				{"source digest", w.Engine.Digest}, {"worker SHA-256", w.SHA256}, {"worker source", w.SourceDigest},
			} {
				if fact[1] != "" {
					t.Add(string(of), fact[0], fact[1])
				}
			}
		}
	}
	t.Add("run", "runner", p.Runner)
	t.Add("run", "started", p.Started.Format("2006-01-02 15:04:05 MST"))
	t.Add("run", "rule", fmt.Sprintf("%s, seed %d, scale %g", p.Rule.Kind, p.Seed, p.Scale))
	t.Add("run", "environment", strings.Join(p.Host.Environment, " "))
	return t
}

// summaryLimit is the most bytes that GitHub takes for one step's summary. It drops a longer one whole.
const summaryLimit = 1 << 20

// JobSummary returns the text to append to a GitHub job summary of used bytes. d or failure may be nil.
func JobSummary(d *report.Document, failure error, used int) []byte {
	summary := []byte("\n")
	if failure != nil { // The error goes in an indented block, which its text cannot close as it could a fence.
		summary = fmt.Appendf(summary, "## embedbench: could not compare\n\n    %s\n", strings.Join(ErrorLines(failure), "\n    "))
	}
	if d != nil {
		summary = append(summary, MarkdownWithin(d, summaryLimit-used-len(summary))...)
	}
	return summary
}
