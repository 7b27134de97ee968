package source

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"headroom/planner"
)

func TestAMeteredStreamFailsOnlyOnAnItemThatIsTooLong(t *testing.T) {
	m := Metered{Reader: strings.NewReader(strings.Repeat("x", 100)), Most: 10, TooLong: errors.New("too long")}
	for range 5 {
		m.NextItem()
		if _, err := io.CopyN(io.Discard, &m, 10); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := io.ReadAll(iotest.OneByteReader(&m)); !errors.Is(err, m.TooLong) {
		t.Errorf("got %v", err)
	}
}

func TestSkippedRowsAreCountedByReason(t *testing.T) {
	var r Reading
	for _, name := range strings.Fields("a b c d") {
		r.Skip("pod", "finished", name)
	}
	r.Skip("node", "gone", "n1")
	r.Skip("line", "blank", "")
	want := []string{"Skipped 4 pods (finished), such as a, b, c.", "Skipped 1 node (gone): n1.", "Skipped 1 line (blank)."}
	if got := r.Skipped(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheFirstRuleThatMatchesGivesTheTier(t *testing.T) {
	tiers, err := parseTiers("queue:Prod.*=online-critical, low = OFFLINE, user:nobody=offline,", []string{"queue", "user"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		queue, user string
		want        planner.Tier
	}{
		{"prod.web", "low", planner.OnlineCritical},
		{"prodXweb", "low", planner.Offline},
		{"lower", "prod.web", planner.Online},
	} {
		if got := tiers.Assign(planner.Online, Class{"queue", c.queue}, Class{"user", c.user}); got != c.want {
			t.Errorf("%v: got %v", c, got)
		}
	}
	var r Reading
	tiers.Explain(&r, "job", "a job is online")
	if want := "Tiers: queue:Prod.* makes 1 job online-critical; low makes 1 job offline. Otherwise a job is online (1 job online)."; r.Notes[0] != want {
		t.Errorf("got %q", r.Notes)
	}
	if len(r.Warnings) != 1 || r.Warnings[0].Value != "user:nobody" {
		t.Errorf("warnings: %v", r.Warnings)
	}
}

func TestBadTierRulesSayWhatWouldBeRight(t *testing.T) {
	for rules, want := range map[string]string{
		"low":                             "queue:NAME=offline",
		"low=batch":                       "online-critical, online and offline",
		"team:a=online":                   "there are queue, user",
		strings.Repeat("a=online,", 1000): "more than 200 rules",
	} {
		if _, err := parseTiers(rules, []string{"queue", "user"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v", rules, err)
		}
	}
}
