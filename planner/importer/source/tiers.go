package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"headroom/planner"
)

// Class is one of the source's groups that something belongs to, such as the namespace "shop".
type Class struct{ Kind, Name string }

// Tiers gives out tiers by the user's rules, and keeps count. Its zero value has no rules.
type Tiers struct {
	rules []tierRule
	usual [planner.TierCount]int // how many no rule matched
}

type tierRule struct {
	text    string // the left side, as typed
	kind    string // blank for any
	name    *regexp.Regexp
	tier    planner.Tier
	matched int
}

const mostTierRules = 200

// TiersSetting declares the tiers option, for a format whose classes are of these kinds.
func TiersSetting[S any](kinds []string, at func(*S) *Tiers) Setting[S] {
	return Declare(Option{
		Name: "tiers", Title: "Tiers, by " + strings.Join(kinds, ", "), Blank: "as the import's notes say",
		Help: "Rules such as KIND:NAME=offline, with commas between them. The first that matches decides. * stands for any text, and KIND: may be left out.",
	}, func(answer string) (Tiers, error) { return parseTiers(answer, kinds) }, at)
}

func parseTiers(answer string, kinds []string) (Tiers, error) {
	var t Tiers
	for text := range strings.SplitSeq(answer, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if len(t.rules) == mostTierRules {
			return Tiers{}, fmt.Errorf("has more than %d rules; let * stand for names that are alike", mostTierRules)
		}
		rule, err := parseTierRule(text, kinds)
		if err != nil {
			return Tiers{}, err
		}
		t.rules = append(t.rules, rule)
	}
	return t, nil
}

func parseTierRule(text string, kinds []string) (tierRule, error) {
	equals := strings.LastIndexByte(text, '=')
	if equals < 1 {
		return tierRule{}, fmt.Errorf("has %.60q, which is no rule; write one as %s:NAME=offline", text, kinds[0])
	}
	rule := tierRule{text: strings.TrimSpace(text[:equals])}
	tier := strings.TrimSpace(text[equals+1:])
	for !strings.EqualFold(tier, rule.tier.String()) {
		if rule.tier++; rule.tier == planner.TierCount {
			return rule, fmt.Errorf("has the tier %.60q; there are %s, %s and %s", tier, planner.OnlineCritical, planner.Online, planner.Offline)
		}
	}
	name := rule.text
	if kind, rest, found := strings.Cut(name, ":"); found {
		rule.kind, name = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(rest)
		if !slices.Contains(kinds, rule.kind) {
			return rule, fmt.Errorf("has the kind %.60q; there are %s", kind, strings.Join(kinds, ", "))
		}
	}
	var err error
	rule.name, err = Wildcard(name)
	return rule, err
}

// Assign returns the tier of one thing: that of the first rule to match one of its classes, or else the usual one.
func (t *Tiers) Assign(usual planner.Tier, classes ...Class) planner.Tier {
	return t.AssignMany(1, usual, classes...)
}

// AssignMany is [Tiers.Assign] for so many things of the same classes.
func (t *Tiers) AssignMany(count int, usual planner.Tier, classes ...Class) planner.Tier {
	for i := range t.rules {
		rule := &t.rules[i]
		for _, class := range classes {
			if (rule.kind == "" || rule.kind == class.Kind) && rule.name.MatchString(class.Name) {
				rule.matched += count
				return rule.tier
			}
		}
	}
	t.usual[usual] += count
	return usual
}

// Explain notes how the tiers were given out, and warns of rules that decided nothing. The format's
// own rule is worded as in "every job is offline".
func (t *Tiers) Explain(r *Reading, thing, usualRule string) {
	var byRule, byDefault []string
	for _, rule := range t.rules {
		if rule.matched == 0 {
			r.Warnings.Add(planner.Problem{File: "option tiers", Value: rule.text, Message: "decides no " + thing + "'s tier: it matches none, or an earlier rule does"})
		} else {
			byRule = append(byRule, fmt.Sprintf("%s makes %s %s", rule.text, Count(rule.matched, thing), rule.tier))
		}
	}
	for tier, count := range slices.Backward(t.usual[:]) {
		if count > 0 {
			byDefault = append(byDefault, fmt.Sprintf("%s %s", Count(count, thing), planner.Tier(tier)))
		}
	}
	switch {
	case byRule != nil && byDefault != nil:
		r.Notef("Tiers: %s. Otherwise %s (%s).", strings.Join(byRule, "; "), usualRule, strings.Join(byDefault, ", "))
	case byRule != nil:
		r.Notef("Tiers: %s.", strings.Join(byRule, "; "))
	case byDefault != nil:
		r.Notef("Tiers: %s (%s). The tiers option changes that.", usualRule, strings.Join(byDefault, ", "))
	}
}
