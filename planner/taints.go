package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Effect is what a taint does to a replica that does not tolerate it.
type Effect uint8

// NoSchedule and NoExecute keep it off the host. Under PreferNoSchedule it goes there last.
// Only a toleration has EveryEffect.
const (
	EveryEffect Effect = iota
	NoSchedule
	PreferNoSchedule
	NoExecute
)

var effects = []string{"", "NoSchedule", "PreferNoSchedule", "NoExecute"}

func (e Effect) String() string { return effects[e] }

// EffectNamed finds an effect by its name in Kubernetes. A blank is EveryEffect.
func EffectNamed(name string) (Effect, bool) {
	i := slices.IndexFunc(effects, func(effect string) bool { return fold(effect) == fold(name) })
	return Effect(max(0, i)), i >= 0
}

// Taint marks a host as meant only for the workloads that tolerate it.
type Taint struct {
	Key, Value string
	Effect     Effect
}

func (t Taint) String() string { return Toleration{t.Key, t.Value, t.Value == "", t.Effect}.String() }

// Toleration lets a workload past the taints that it matches. With no key it matches every key.
type Toleration struct {
	Key, Value string
	AnyValue   bool
	Effect     Effect
}

func (t Toleration) String() string {
	word := t.Key
	if t.Key == "" {
		word = anyValue
	} else if !t.AnyValue {
		word += "=" + t.Value
	}
	if t.Effect != EveryEffect {
		word += ":" + t.Effect.String()
	}
	return word
}

// Tolerations are those of one workload.
type Tolerations []Toleration

func (ts Tolerations) String() string { return spaced(ts) }

// Cover reports whether one of the tolerations matches the taint.
func (ts Tolerations) Cover(taint Taint) bool {
	return slices.ContainsFunc(ts, func(t Toleration) bool {
		return (t.Effect == EveryEffect || t.Effect == taint.Effect) && (t.Key == "" || t.Key == taint.Key && (t.AnyValue || t.Value == taint.Value))
	})
}

// Bars returns the first taint that keeps a workload with these tolerations off the row's hosts, or nil.
func (h *HostRow) Bars(ts Tolerations) *Taint {
	for i, taint := range h.Taints {
		if taint.Effect != PreferNoSchedule && !ts.Cover(taint) {
			return &h.Taints[i]
		}
	}
	return nil
}

// Deters reports whether the row has a PreferNoSchedule taint that the tolerations do not cover.
func (h *HostRow) Deters(ts Tolerations) bool {
	return slices.ContainsFunc(h.Taints, func(taint Taint) bool { return taint.Effect == PreferNoSchedule && !ts.Cover(taint) })
}

func parseTolerations(cell string, _ *scope) (Tolerations, error) {
	var ts Tolerations
	for word := range strings.FieldsSeq(cell) {
		if cut := strings.IndexAny(word, ",;|"); cut >= 0 {
			return nil, fmt.Errorf("has %q; split them by spaces, like gpu=yes:NoSchedule spot", word[cut])
		}
		pair, effect, _ := strings.Cut(word, ":")
		key, value, hasValue := strings.Cut(pair, "=")
		t, known := Toleration{Key: key, Value: value, AnyValue: !hasValue || value == anyValue}, false
		if t.Effect, known = EffectNamed(effect); !known {
			return nil, fmt.Errorf("has the effect %.40q; write one of %s", effect, strings.Join(effects[1:], ", "))
		}
		if key == "" || key == anyValue && hasValue {
			return nil, errors.New("is not key=value:effect split by spaces, like gpu=yes:NoSchedule; the value and the effect may be left out")
		}
		if key == anyValue {
			t.Key = ""
		}
		ts = append(ts, t)
	}
	return ts, nil
}

func parseTaints(cell string, s *scope) ([]Taint, error) {
	read, err := parseTolerations(cell, s)
	var taints []Taint
	for _, t := range read {
		if t.Key == "" || t.Value == anyValue {
			return nil, errors.New("has a *, which only a toleration can; name the taint, like gpu=yes:NoSchedule")
		}
		taints = append(taints, Taint{t.Key, t.Value, max(t.Effect, NoSchedule)})
	}
	return taints, err
}

var taintsField = declare(Column{Name: "taints",
	Help: "key=value:effect, split by spaces. NoSchedule, the default, and NoExecute keep out workloads that do not tolerate it; PreferNoSchedule makes the host their last choice."},
	cellType[[]Taint]{parse: parseTaints}, func(h *HostRow) *[]Taint { return &h.Taints })

var tolerationsField = declare(Column{Name: "tolerations",
	Help: "The taints that do not keep it out, split by spaces: key=value, key for any value, or * for all. Add :effect to tolerate only that effect."},
	cellType[Tolerations]{parse: parseTolerations}, func(w *Workload) *Tolerations { return &w.own().Tolerations })
