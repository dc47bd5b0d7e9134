package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/embedbench/embedbench/internal/evidence"
)

func configFacts(config *evidence.Config) []Fact {
	if config == nil {
		return nil
	}
	return []Fact{{"settings", cmp.Or(config.Path, "none, though the reference has some")}}
}

// layOutConfig reports accepted costs and changed settings. It appends to the headline, so set that first.
func (d *Document) layOutConfig(config *evidence.Config, costs []evidence.AcceptedCost) {
	accepted := Table{Title: "Accepted costs", Columns: []Column{{"cell", 34}, {Name: "up to"}, {"standing", 16}, {"reason", 36}}}
	inForce := 0
	for _, cost := range costs {
		limit := strconv.FormatFloat(cost.Ratio, 'f', -1, 64)
		if cost.Metric.IsLeak() {
			limit = "+" + cost.Metric.Amount(cost.Ratio)
		}
		accepted.Add(cost.Cell(), limit, string(cost.Standing), cost.Reason)
		if cost.Standing == evidence.InForce {
			inForce++
		}
	}
	if slices.ContainsFunc(costs, func(c evidence.AcceptedCost) bool {
		return c.Standing == evidence.Lapsed || c.Standing == evidence.Unneeded
	}) {
		accepted.Caption = "Remove the entries that have lapsed or are no longer needed. " +
			"One lapses, and does nothing, once its cost is in the reference."
	}
	if inForce > 0 {
		d.Headline += "; " + Counted(inForce, "accepted cost")
	}
	d.Findings = append(d.Findings, nonEmpty(accepted)...)
	if config == nil {
		return
	}
	differences := Table{
		Title: "Gates that differ from the reference's settings", Columns: []Column{{"setting", 32}, {"reference", 32}, {"this run", 32}},
	}
	for _, difference := range config.Differences {
		differences.Add(difference.Key, cmp.Or(difference.Reference, "not set"), cmp.Or(difference.Value, "not set"))
	}
	if len(differences.Rows) > 0 {
		d.Headline += "; the gates differ from the reference's settings"
		d.Findings = append(d.Findings, differences)
	}
	if len(config.Idle) > 0 {
		d.note("The settings have a ceiling or an expected gain for cells that this run does not judge: %s.",
			joinSome(config.Idle, len(config.Idle)))
	}
	if len(config.LapsedGains) > 0 {
		d.note("These expected gains have lapsed, as the reference has them already, so remove them from the settings: %s.",
			joinSome(config.LapsedGains, len(config.LapsedGains)))
	}
	if config.Unreadable != "" {
		d.note("The reference's settings count as empty, since they cannot be read: %s.", config.Unreadable)
	}
}
