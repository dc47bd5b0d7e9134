package render

import (
	"bufio"
	_ "embed"
	"errors"
	"html/template"
	"io"

	"github.com/embedbench/embedbench/internal/report"
)

//go:embed page.html
var pageSource string

// classOf styles a table entry. Figures stay on one line, and text may wrap.
func classOf(t report.Table, column int, e report.Entry) string {
	if t.Columns[column].Width == 0 {
		return "figure " + string(e.Tone)
	}
	return string(e.Tone)
}

func writeHTML(out io.Writer, d *report.Document) error {
	page, err := template.New("page").Funcs(template.FuncMap{"visible": Visible, "classOf": classOf}).Parse(pageSource)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	return errors.Join(page.Execute(w, struct {
		*report.Document
		Folded []report.Table
		Plot   *cellsPlot
		Curves []curvePlot
	}{d, collapsed(d), plotOf(d.Result), curvePlotsOf(d.History)}), w.Flush())
}
