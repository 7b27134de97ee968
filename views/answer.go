package views

import "headroom/sim/report"

// AnswerContent lays out an answer's pictures and tables. Its links start from the what-if that was asked about.
func AnswerContent(a Address, answer report.Answer) *Content {
	c := newContent(a, false)
	for _, exhibit := range answer.Exhibits() {
		switch e := exhibit.(type) {
		case *report.Plot:
			c.plot(e)
		case *report.Stacks:
			c.stacks(e)
		case *report.Timeline:
			c.timeline(e, nil, nil)
		case *report.Matrix:
			c.add(matrixCard(c, e, c.download(e.Name, e.Table)))
		default:
			c.table(e.Table(), nil)
		}
	}
	return c
}
