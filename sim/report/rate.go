package report

import (
	"fmt"
	"math"
)

// Rate is growth, which compounds.
type Rate struct {
	PerMonth float64    `json:"per_month"`
	Fit      *GrowthFit `json:"fit,omitempty" doc:"If it was fitted to the curves."`
}

// GrowthFit is the history that a rate was fitted to.
type GrowthFit struct {
	Kind   Limit     `json:"kind" doc:"The one that would be used up first."`
	Low    float64   `json:"low" doc:"With high, the 95% interval of the rate a month."`
	High   float64   `json:"high"`
	Weekly []float64 `json:"weekly_use" doc:"The mean of each week."`
	Level  float64   `json:"level" doc:"Of the trend, at the end of the last week."`
}

// A fitted rate below this is taken for none: it would take centuries to double.
const leastGrowth = 1e-4

// Grows reports whether the work grows at all.
func (r Rate) Grows() bool { return r.PerMonth >= leastGrowth || r.Fit == nil && r.PerMonth > 0 }

// DaysTo is how long the work takes to grow by a factor. The rate must grow, unless the factor is 1.
func (r Rate) DaysTo(factor float64) float64 {
	if factor == 1 {
		return 0
	}
	return DaysPerMonth * math.Log(factor) / math.Log1p(r.PerMonth)
}

// After is the factor by which the work grows in so many days.
func (r Rate) After(days float64) float64 { return math.Pow(1+r.PerMonth, days/DaysPerMonth) }

// Ends is the slowest and the fastest that the rate may be.
func (r Rate) Ends() (slow, fast Rate) {
	if r.Fit == nil {
		return r, r
	}
	return Rate{r.Fit.Low, r.Fit}, Rate{r.Fit.High, r.Fit}
}

// rateWords has no more digits than a fit can tell.
func rateWords(perMonth float64) string { return Percent(math.Round(1e4*perMonth) / 1e4) }

// fitWords is a fitted rate with its range and its source.
func (r Rate) fitWords() string {
	return fmt.Sprintf("%s a month (%s to %s), from %s of %s", rateWords(r.PerMonth), rateWords(r.Fit.Low), rateWords(r.Fit.High), Count(len(r.Fit.Weekly), "week"), r.Fit.Kind.Words())
}

// addFit adds a pool's rate to a list, if it was fitted.
func (r Rate) addFit(fits []string, pool string) []string {
	if r.Fit == nil {
		return fits
	}
	return append(fits, pool+" by "+r.fitWords())
}

// noteFits says what some pools' rates were fitted to, and why other pools have none.
func (c *Common) noteFits(fits, lacking []string, otherwise string) {
	if len(fits) > 0 {
		c.Note("Growth is fitted to the use of each pool's services: %s. The range is a 95%% interval, if the trend holds.", someOf(fits))
	}
	if len(lacking) > 0 {
		c.Note("%s, for want of a fit: %s.", otherwise, someOf(lacking))
	}
}

// fitPlot draws the weeks that a rate was fitted to.
func (r Rate) fitPlot(pool string) *Plot {
	k, weeks := r.Fit.Kind.kind(), float64(len(r.Fit.Weekly))
	used, trend := Trace{Title: "Mean of the week", Ink: MainInk}, Trace{Title: "Fitted", Ink: SecondInk, Joined: true}
	for i, use := range r.Fit.Weekly {
		week := float64(i) + 0.5 - weeks
		used.Points, trend.Points = append(used.Points, Point{X: week, Y: use}), append(trend.Points, Point{X: week, Y: r.Fit.Level * r.After(7*week)})
	}
	return &Plot{
		Name: "growth-fit", Title: fmt.Sprintf("How pool %s has grown", pool), Note: "By " + r.fitWords() + ".", Traces: []Trace{trend, used},
		X: Axis{Key: "weeks", Title: "Weeks from the end of the curves", Unit: Unit{Size: 1}}, Y: Axis{Key: k.Field(), Title: Capital(k.String()) + " that its services use", Unit: UnitFor(k, r.Fit.Level), Fitted: true},
	}
}
