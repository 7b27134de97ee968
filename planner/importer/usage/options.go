package usage

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"headroom/planner"
	"headroom/planner/importer/source"
)

// Settings are the user's answers. The zero value has the defaults.
type Settings struct {
	Zone  *time.Location // nil for that of the plan's start
	Quiet bool           // use is not the main thing in the files, so it need not match anything

	values       []valueRule
	of           string
	perReplica   bool
	keepReplicas bool
	overlap      string
	step         time.Duration
	means        bool
}

const (
	sumOverlaps     = "sum"
	largestOverlaps = "largest"
)

var settings = []source.Setting[Settings]{
	source.Declare(source.Option{Name: "values", Title: "Values", Blank: "told by names and cells",
		Help: "KIND:UNIT, such as cpu:cores, memory:bytes, gpu:percent or network:bytes/s. For some files or series only, rules with commas between them: cpu.json=cpu:cores,*Total=skip."},
		parseValueRules, func(s *Settings) *[]valueRule { return &s.values }),
	source.Declare(source.Option{Name: "of", Title: "Of (a workload or host)", Blank: "told by each series", Help: "The one workload or host that all the series measure."},
		source.Text, func(s *Settings) *string { return &s.of }),
	source.Declare(source.Option{Name: "per", Title: "Per (workload or replica)", Default: "workload",
		Help: "workload, if a workload's series is the sum of its replicas; replica, if it is their mean. Series of pods need neither."},
		source.Either("workload", "replica"), func(s *Settings) *bool { return &s.perReplica }),
	source.Declare(source.Option{Name: "replicas", Title: "Replicas", Default: "measured",
		Help: "measured gives a replicas_curve to a workload whose number of pods varied; plan leaves the numbers as they are."},
		source.Either("measured", "plan"), func(s *Settings) *bool { return &s.keepReplicas }),
	source.Declare(source.Option{Name: "overlap", Title: "Overlap", Blank: "refused", Help: "For several series of one thing: sum, if they are parts of it; largest, if they are not."},
		source.OneOf(sumOverlaps, largestOverlaps), func(s *Settings) *string { return &s.overlap }),
	source.Declare(source.Option{Name: "curve-step", Title: "Curve step", Blank: "as fine as size allows", Help: "The time between a curve's points, such as 15m."},
		parseStep, func(s *Settings) *time.Duration { return &s.step }),
	source.Declare(source.Option{Name: "curve-point", Title: "Curve point", Default: "peak", Help: "What a point takes of its samples: their peak, or their mean, which keeps core-hours. Memory always takes the peak."},
		source.Either("peak", "mean"), func(s *Settings) *bool { return &s.means }),
	ZoneSetting(func(s *Settings) **time.Location { return &s.Zone }),
}

// WantsMeans reports whether the answers ask for means in place of peaks.
func WantsMeans(answers source.Answers) bool {
	return source.Settle(settings, answers, &source.Reading{}).means
}

// ZoneSetting declares the time-zone option.
func ZoneSetting[S any](at func(*S) **time.Location) source.Setting[S] {
	return source.Declare(source.Option{Name: "time-zone", Title: "Time zone", Blank: "that of the plan's start, or UTC",
		Help: "Of times that name none, and of a start that the plan gets. Such as Europe/Paris or +02:00."}, parseZone, at)
}

func parseZone(answer string) (*time.Location, error) {
	if offset, err := time.Parse("-07:00", strings.TrimPrefix(answer, "UTC")); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(answer, seconds), nil
	}
	zone, err := time.LoadLocation(answer)
	if err != nil || zone == time.Local {
		return nil, errors.New("is not a time zone; write it like Europe/Paris, UTC or +02:00")
	}
	return zone, nil
}

func parseStep(answer string) (time.Duration, error) {
	step, err := planner.ParseSpan(answer)
	if err != nil || step < time.Second || step > planner.Day {
		return 0, errors.New("is not a time from 1s to 1d; write it like 15m")
	}
	return step, nil
}

// valueRule says what some series measure.
type valueRule struct {
	text    string
	pattern *regexp.Regexp // nil for every series that does not say otherwise
	skip    bool
	kind    planner.Kind
	unit    *unit // may be nil
	used    bool
}

const mostValueRules = 100

func parseValueRules(answer string) ([]valueRule, error) {
	var rules []valueRule
	for text := range strings.SplitSeq(answer, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if len(rules) == mostValueRules {
			return nil, fmt.Errorf("has more than %d rules; let * stand for names that are alike", mostValueRules)
		}
		rule, err := parseValueRule(text)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func parseValueRule(text string) (rule valueRule, err error) {
	rule.text = text
	if equals := strings.LastIndexByte(text, '='); equals >= 0 {
		if rule.pattern, err = source.Wildcard(strings.TrimSpace(text[:equals])); err != nil {
			return rule, err
		}
		text = strings.TrimSpace(text[equals+1:])
	}
	if rule.skip = strings.EqualFold(text, "skip"); rule.skip {
		return rule, nil
	}
	kind, unit, hasUnit := strings.Cut(text, ":")
	i := slices.IndexFunc(planner.Kinds[:], func(k planner.Kind) bool { return strings.EqualFold(k.Stem(), strings.TrimSpace(kind)) })
	if i < 0 {
		return rule, fmt.Errorf("has the kind %.60q; there are cpu, memory, network, gpu and skip, as in cpu:cores", kind)
	}
	if rule.kind, rule.unit = planner.Kinds[i], unitNamed(strings.TrimSpace(unit)); hasUnit && (rule.unit == nil || !rule.unit.suits(rule.kind)) {
		return rule, fmt.Errorf("has the unit %.60q; for %s there are %s", unit, rule.kind, unitNames(rule.kind))
	}
	return rule, nil
}

// ruleFor returns the first rule that matches the series, its metric or its file, or nil.
func (o *Settings) ruleFor(s *Series) *valueRule {
	for i := range o.values {
		rule := &o.values[i]
		if rule.pattern == nil || slices.ContainsFunc([]string{s.Legend, s.Labels[metricLabel], s.File, path.Base(s.File)}, func(name string) bool {
			return name != "" && rule.pattern.MatchString(name)
		}) {
			rule.used = true
			return rule
		}
	}
	return nil
}
