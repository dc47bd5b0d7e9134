// Package report decides what to say about an outcome. It lays each out as a Document, which package render writes.
package report

import (
	"fmt"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
)

// A Document is an outcome in words and tables. Its strings are plain text, and may be the user's.
type Document struct {
	// Verdict is empty for a document that judges nothing.
	Verdict  evidence.Status
	Headline string
	Facts    []Fact
	// Lead comes first. Findings need attention. Details are the full figures, which a page folds away.
	Lead, Findings, Details []Table
	Notes                   []string
	// Failures are the workloads that could not be compared, with their whole errors.
	Failures []evidence.Failure
	// Result and Pinned are set for a run with samples, and History for a history. Plots are drawn from them.
	Result  *gate.Result
	Pinned  *outcome.Pinning
	History *outcome.History
	// Data is the JSON form of a document without a Result.
	Data any
}

// A Fact is a labelled line at the top.
type Fact struct{ Label, Value string }

// A Table has a title, and may have a caption that explains it.
type Table struct {
	Title, Caption string
	Columns        []Column
	Rows           [][]Entry
}

// A Column holds text that wraps at Width. A Width of 0 means right-aligned numbers.
type Column struct {
	Name  string
	Width int
}

// An Entry is one field of a table row. Its Tone, if any, is the status that colours it.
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

// Add appends a row.
func (t *Table) Add(texts ...string) {
	row := make([]Entry, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
}

func nonEmpty(tables ...Table) (kept []Table) {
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
