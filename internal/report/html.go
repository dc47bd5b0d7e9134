package report

import (
	"bufio"
	_ "embed"
	"errors"
	"html/template"
	"io"
)

//go:embed page.html
var pageSource string

// classOf styles a table entry. Figures stay on one line, and text may wrap.
func classOf(t Table, column int, e Entry) string {
	if t.Columns[column].Width == 0 {
		return "figure " + string(e.Tone)
	}
	return string(e.Tone)
}

func (d *Document) writeHTML(out io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"visible": Visible, "classOf": classOf}).Parse(pageSource)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	return errors.Join(page.Execute(w, struct {
		*Document
		Folded []Table
		Plot   *plot
		Curves []curvePlot
	}{d, d.folded(), plotOf(d.result), d.curves}), w.Flush())
}
