package sso

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Why someone who did sign in at the provider is turned away.
var (
	ErrUnverified = errors.New("the provider gave no verified address")
	ErrOutsider   = errors.New("the address is in none of the domains, and its owner in none of the groups")
)

// claims is what a provider says of a person.
type claims struct {
	Subject  string     `json:"sub"`
	Party    string     `json:"azp"`
	Email    string     `json:"email"`
	Verified looseBool  `json:"email_verified"`
	Groups   looseNames `json:"groups"`
}

// complete adds what the user info says to what the ID token did.
func (c *claims) complete(more claims) error {
	if more.Subject != c.Subject {
		return errors.New("the user info is about someone else")
	}
	// As a pair, so that one address is not verified by what was said of another.
	if more.Email != "" && more.Verified {
		c.Email, c.Verified = more.Email, more.Verified
	}
	c.Groups = append(c.Groups, more.Groups...)
	return nil
}

func (c Config) admit(person claims) error {
	at := strings.LastIndex(person.Email, "@")
	if at < 1 || !person.Verified {
		return ErrUnverified
	}
	domain := person.Email[at+1:]
	// Equal lengths keep out letters that only fold to a domain's, such as the Kelvin sign.
	inDomain := slices.ContainsFunc(c.Domains, func(d string) bool { return len(d) == len(domain) && strings.EqualFold(d, domain) })
	inGroup := slices.ContainsFunc(c.Groups, func(g string) bool { return slices.Contains(person.Groups, g) })
	if !inDomain && !inGroup {
		return ErrOutsider
	}
	return nil
}

// looseBool reads true, or "true" as some providers send it.
type looseBool bool

func (b *looseBool) UnmarshalJSON(data []byte) error {
	*b = string(data) == `true` || string(data) == `"true"`
	return nil
}

// looseNames reads a list, or the bare name that some providers send for a list of one.
type looseNames []string

func (n *looseNames) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil && one != "" {
		*n = looseNames{one}
		return nil
	}
	_ = json.Unmarshal(data, (*[]string)(n)) // groups in any other shape admit nobody, but a domain still may
	return nil
}
