package e2e

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var kills = flag.Int("kills", 10, "how often to kill the server while it saves")

type hostRow struct {
	Name   string `json:"name"`
	CPU    string `json:"cpu_millicore"`
	Memory string `json:"memory_mib"`
}

type hostsPage struct {
	Revision int
	Rows     []hostRow
}

type hostsSave struct {
	Parent int       `json:"parent"`
	Rows   []hostRow `json:"rows"`
}

func hostNamed(name string) hostRow { return hostRow{name, "64000", "262144"} }

// ledger is a plan whose every revision has hosts that follow from its number, so that any can be checked.
type ledger struct {
	caller
	plan         int
	acknowledged int // the last revision
}

func newLedger(c caller) *ledger {
	made := must(call[struct{ Plan int }](c, "POST", "/plans", map[string]string{"name": "Ledger"}))
	return &ledger{caller: c, plan: made.Plan, acknowledged: 1}
}

// hostsOf fill from one to several pages of the database.
func (l *ledger) hostsOf(revision int) []hostRow {
	rows := make([]hostRow, 1+revision*37%400)
	for i := range rows {
		rows[i] = hostNamed(fmt.Sprintf("h%x", sha256.Sum256(fmt.Append(nil, l.plan, revision, i))))
	}
	return rows
}

func (l *ledger) path() string { return fmt.Sprintf("/plans/%d/tables/hosts", l.plan) }

func (l *ledger) save() error {
	_, err := call[struct{}](l.caller, "PUT", l.path(), hostsSave{l.acknowledged, l.hostsOf(l.acknowledged + 1)})
	if err == nil {
		l.acknowledged++
	}
	return err
}

func (l *ledger) saveUntilRefused() (err error) {
	for err == nil {
		err = l.save()
	}
	return err
}

func (l *ledger) latest() int { return must(call[hostsPage](l.caller, "GET", l.path(), nil)).Revision }

// verify reads back the saves from one revision to the latest.
func (l *ledger) verify(t *testing.T, from int) {
	t.Helper()
	for revision, latest := max(from, 2), l.latest(); revision <= latest; revision++ {
		if page, err := call[hostsPage](l.caller, "GET", fmt.Sprint(l.path(), "?revision=", revision), nil); !slices.Equal(page.Rows, l.hostsOf(revision)) {
			t.Fatalf("revision %d of plan %d is not as it was saved: %v", revision, l.plan, err)
		}
	}
}

func TestNoAcknowledgedSaveIsLostToAKill(t *testing.T) {
	site, random := newServer(t), rand.New(rand.NewPCG(1, 2))
	editor := site.caller()
	ledgers := []*ledger{newLedger(editor), newLedger(editor), newLedger(editor)}
	var saves, unacknowledged int
	for kill := range *kills {
		var savers sync.WaitGroup
		before := make([]int, len(ledgers))
		for i, l := range ledgers {
			before[i] = l.acknowledged
			savers.Go(func() {
				if err := l.saveUntilRefused(); errors.As(err, &refused{}) {
					t.Error(err)
				}
			})
		}
		time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
		site.kill()
		savers.Wait()
		if kill%4 == 0 { // and once more, as it starts and recovers
			site.launch("127.0.0.1:0")
			time.Sleep(time.Duration(random.Int64N(int64(60 * time.Millisecond))))
			site.kill()
		}
		site.start("127.0.0.1:0")
		for i, l := range ledgers {
			latest := l.latest()
			if latest != l.acknowledged && latest != l.acknowledged+1 {
				t.Fatalf("after kill %d the latest revision is %d, but %d was acknowledged", kill+1, latest, l.acknowledged)
			}
			saves, unacknowledged = saves+l.acknowledged-before[i], unacknowledged+latest-l.acknowledged
			l.verify(t, before[i])
			l.acknowledged = latest
		}
	}
	for _, l := range ledgers {
		l.verify(t, 2)
	}
	if t.Logf("%d acknowledged saves were kept, and %d that were killed between commit and answer", saves, unacknowledged); saves == 0 {
		t.Error("nothing was saved")
	}
}

func TestTwentyPeopleEditingAtOnceLoseNoEdit(t *testing.T) {
	const edits = 3
	editors := newServer(t).callers(20)
	shared := newLedger(editors[0])
	var want []string
	var editing sync.WaitGroup
	for i, editor := range editors {
		var names []string
		for edit := range edits {
			names = append(names, fmt.Sprintf("host-%02d-%d", i, edit))
		}
		want = append(want, names...)
		editing.Go(func() {
			for len(names) > 0 {
				seen := must(call[hostsPage](editor, "GET", shared.path(), nil))
				_, err := call[struct{}](editor, "PUT", shared.path(), hostsSave{seen.Revision, append(seen.Rows, hostNamed(names[0]))})
				if refusal, _ := errors.AsType[refused](err); refusal.status != http.StatusConflict {
					must(0, err)
					names = names[1:]
				}
			}
		})
	}
	editing.Wait()
	var got []string
	for _, row := range must(call[hostsPage](editors[0], "GET", shared.path(), nil)).Rows {
		got = append(got, row.Name)
	}
	if slices.Sort(got); !slices.Equal(got, want) || shared.latest() != 1+len(want) {
		t.Errorf("revision %d has the hosts %v", shared.latest(), got)
	}
}

func TestABackupOfALiveServerRestoresAsTheManualSays(t *testing.T) {
	site := newServer(t)
	l := newLedger(site.caller())
	for range 5 {
		must(0, l.save())
	}
	before, backup := l.acknowledged, site.db+".backup"
	saving := make(chan error)
	go func() { saving <- l.saveUntilRefused() }()
	if out, err := exec.Command(binary, "backup", backup, "--db", site.db).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
	site.kill()
	if err := <-saving; errors.As(err, &refused{}) {
		t.Errorf("a save during the backup gave %v", err)
	}

	must(0, os.WriteFile(site.db, must(os.ReadFile(backup)), 0o600))
	if out, _ := exec.Command(binary, "user", "list", "--db", site.db).CombinedOutput(); !strings.Contains(string(out), "headroom.db-wal holds the last saves") {
		t.Errorf("a backup beside the old database's log gives: %s", out)
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		must(0, os.Rename(site.db+suffix, site.db+".old"+suffix))
	}
	must(0, os.Rename(backup, site.db))
	site.start("127.0.0.1:0")
	if l.acknowledged = l.latest(); l.acknowledged < before {
		t.Errorf("the backup ends at revision %d, but %d was saved before it", l.acknowledged, before)
	}
	must(0, l.save())
	l.verify(t, 2)
}
