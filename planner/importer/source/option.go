package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"headroom/planner"
)

// Option is the one declaration of something that a format's files leave open. The command's flag,
// the page's field and the API's schema follow from it.
type Option struct {
	Name    string
	Title   string
	Help    string
	Default string // the answer that a blank stands for
	Blank   string // what a blank means, where no one answer says it
}

// Answers holds what was typed for a format's options, by name. A blank takes the default.
type Answers map[string]string

// Described is the option's help, with what a blank means.
func (o *Option) Described() string {
	return fmt.Sprintf("%s Default: %s.", o.Help, cmp.Or(o.Default, o.Blank))
}

// Setting ties an option to its place in a format's typed settings.
type Setting[S any] struct {
	*Option
	read func(settings *S, answer string) error
}

// Declare says how an option's answer is read, and where it goes.
func Declare[S, V any](o Option, parse func(string) (V, error), at func(*S) *V) Setting[S] {
	return Setting[S]{&o, func(settings *S, answer string) (err error) {
		*at(settings), err = parse(answer)
		return err
	}}
}

// Text takes an answer as it is.
func Text(answer string) (string, error) { return answer, nil }

// OneOf reads an answer that is one of some lower-case words.
func OneOf(words ...string) func(string) (string, error) {
	return func(answer string) (string, error) {
		if answer = strings.ToLower(answer); !slices.Contains(words, answer) {
			return "", errors.New("is not one of " + strings.Join(words, ", "))
		}
		return answer, nil
	}
}

// Either reads an answer that is one of two words, and reports whether it is the second.
func Either(first, second string) func(string) (bool, error) {
	return func(answer string) (bool, error) {
		word, err := OneOf(first, second)(answer)
		return word == second, err
	}
}

// Whole reads an answer that is a whole number.
func Whole(least, most int) func(string) (int, error) {
	return func(answer string) (int, error) { return planner.ParseInteger(answer, least, most) }
}

// Number reads an answer that is a number.
func Number(least, most float64) func(string) (float64, error) {
	return func(answer string) (float64, error) { return planner.ParseNumber(answer, least, most) }
}

// OptionsOf lists the options behind some settings.
func OptionsOf[S any](settings []Setting[S]) []*Option {
	options := make([]*Option, len(settings))
	for i, s := range settings {
		options[i] = s.Option
	}
	return options
}

// Settle reads the answers, and refuses those that are no good.
func Settle[S any](settings []Setting[S], answers Answers, r *Reading) (settled S) {
	for _, s := range settings {
		if answer := cmp.Or(strings.TrimSpace(answers[s.Name]), s.Default); answer != "" {
			if err := s.read(&settled, answer); err != nil {
				r.Refuse(planner.Problem{File: "option " + s.Name, Value: answer, Message: err.Error()})
			}
		}
	}
	return settled
}

// Wildcard reads a name in a rule. Letter case does not matter, and * stands for any text.
func Wildcard(name string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*") + "$")
	if err != nil {
		return nil, fmt.Errorf("has %.60q, which cannot be matched with a name", name)
	}
	return pattern, nil
}
