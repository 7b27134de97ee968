package planner

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// The built-in curves and profiles stand in for measurements. Their figures are round guesses for a
// host whose memory gives about 200 GB/s, so whatever rests on them must say so.
var (
	assumedSensitivities = []Sensitivity{
		assumedCurve("tolerant", Response{{100, 1}, {200, 0.95}}),
		assumedCurve("typical", Response{{60, 1}, {140, 0.92}, {200, 0.8}}),
		assumedCurve("sensitive", Response{{30, 1}, {100, 0.9}, {160, 0.72}, {200, 0.55}}),
	}
	bandwidthProfiles = []BandwidthProfile{{"light", 0.25}, {"moderate", 1}, {"heavy", 2.5}, {"streaming", 6}}
)

// BandwidthProfile is an assumed draw of memory bandwidth.
type BandwidthProfile struct {
	Name    string
	PerCore float64 // GB/s for each core in use
}

func assumedCurve(name string, points Response) Sensitivity {
	return Sensitivity{Name: name, Assumed: true, Curves: [SourceCount]Response{FromAll: points}}
}

// withAssumed adds the built-in curves whose names the plan has not taken.
func withAssumed(own []Sensitivity, s *scope) []Sensitivity {
	for _, curve := range assumedSensitivities {
		if _, taken := s.sensitivities[curve.Name]; !taken {
			s.sensitivities[curve.Name], own = len(own), append(own, curve)
		}
	}
	return own
}

func assumedNames() string {
	var names []string
	for _, curve := range assumedSensitivities {
		names = append(names, curve.Name)
	}
	return strings.Join(names, ", ")
}

var sensitivityName = cellType[int32]{parse: func(cell string, s *scope) (int32, error) {
	if i, ok := s.sensitivities[cell]; ok {
		return int32(i), nil
	}
	return None, s.unknownIn(Sensitivities, "is not the name of a curve in the sensitivity table, nor a built-in one (%s)%s", assumedNames(), s.hint(cell, maps.Keys(s.sensitivities)))
}}

// bandwidth reads GB/s, or the nth profile as −n until the row's use of CPU is known.
var bandwidth = func() cellType[float64] {
	t := number(0, 1e6)
	for i, profile := range bandwidthProfiles {
		t = t.or(profile.Name, float64(-1-i))
	}
	parse, neither := t.parse, errors.New("is not a number of GB/s, nor one of "+strings.Join(t.words, ", "))
	t.parse = func(cell string, s *scope) (float64, error) {
		value, err := parse(cell, s)
		if errors.Is(err, errNotNumber) {
			err = neither
		}
		return value, err
	}
	return t
}()

func settleBandwidth(t *Table, row int, w *Workload, s *scope) {
	if w.Bandwidth >= 0 {
		return
	}
	const millicores = 1000
	w.own().BandwidthProfile = &bandwidthProfiles[int(-1-w.Bandwidth)]
	if w.Bandwidth = w.BandwidthProfile.PerCore * w.Use(CPU) / millicores; w.Bandwidth == 0 && s.sound(t, row, CPU.Column()) {
		s.warn(t, row, "membw_gbps", "has no effect: a profile is so much for each core in use, and this uses none; write GB/s instead")
	}
}

func isBandwidthProfile(cell string, column *Column) bool {
	return slices.Equal(column.Words, bandwidth.words) && choose(column.Words, cell) >= 0
}

// SensitivityOf returns the workload's sensitivity, or nil.
func (p *Plan) SensitivityOf(w *Workload) *Sensitivity {
	if w.Sensitivity == None {
		return nil
	}
	return &p.Sensitivities[w.Sensitivity]
}
