package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim/ask"
	trials "headroom/sim/ask/trial"
	"headroom/store"
)

// fourHosts has room for 30 more replicas, and for 20 after the loss of a host.
var fourHosts = []csvio.File{
	{Name: "hosts.csv", Data: []byte("name,count,cpu_millicore,memory_mib\nh,4,10000,65536\n")},
	{Name: "workloads.csv", Data: []byte("name,replicas,cpu_millicore,cpu_usage\nweb,10,1000,50%\n")},
}

var moreWeb = url.Values{"question": {"fit"}, "with.like": {"web", ""}}

// answered waits for a question, and returns its page.
func (b *browser) answered(id int64) reply {
	must(b.question(b.t.Context(), 1, id, planner.Day))
	return b.get(fmt.Sprint("/plans/1/questions/", id)).expect(http.StatusOK)
}

func (r reply) href(selector string) string {
	return must(goquery.NewDocumentFromReader(strings.NewReader(r.body))).Find(selector).AttrOr("href", "")
}

func TestAnAnswerOpensAsAWhatIfOnTopOfTheOneThatWasAskedAbout(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts...)
	b := s.signedIn("viewer-1", store.Viewer)
	b.post("/plans/1/questions?set=hosts/h/count=5", moreWeb).expect(http.StatusSeeOther)
	page := b.answered(1).shows("#verdict", "40 more replicas of web fit, 30 of them safely")
	expectEqual(t, page.href("#next a.primary"), "/plans/1/overview?rev=1&set=hosts/h/count=5&set=workloads/web/replicas%2B=30")
	b.get("/plans/1/questions").shows("#earlier", "like web", "40 more replicas", "with 1 change")
	if csv := b.get("/plans/1/questions/1?csv=fit").expect(http.StatusOK).body; !strings.Contains(csv, "Fit safely,30,cpu_millicore,tolerate") {
		t.Errorf("its table is %s", csv)
	}
	zip := b.get("/plans/1/questions/1?zip").expect(http.StatusOK).body
	plan := must(importer.Open([]csvio.File{{Name: "plan.zip", Data: []byte(zip)}})).Plan
	expectEqual(t, [2]int{plan.Hosts, plan.Replicas}, [2]int{5, 40})
}

func TestARefusedQuestionKeepsWhatWasTyped(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts...)
	page := s.signedIn("viewer-1", store.Viewer).post("/plans/1/questions", url.Values{"question": {"runway"}, "with.growth": {"lots"}})
	if page.expect(http.StatusUnprocessableEntity).shows("#ask-runway", "is not a rate of growth"); !strings.Contains(page.body, `value="lots"`) {
		t.Error("the form lost what was typed")
	}
	expectEqual(t, len(must(s.store.Questions(t.Context(), 1, 1))), 0)
}

func TestTheAPIGivesTheAnswerThatTheCommandLineDoes(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts...)
	asked := must(ask.Named("fit").Ask(must(importer.Open(fourHosts)).Plan, url.Values{"like": {"web"}}, s.store.Now()))
	here := must(json.Marshal(must(asked.Answer(t.Context(), trials.Here(), func(ask.Progress) {}))))
	queued := decoded[struct{ Answer json.RawMessage }](s.program("viewer-1", store.Viewer).
		send("POST /plans/1/questions?wait=60", `{"question": "fit", "options": {"like": "web"}}`, http.StatusAccepted))
	expectEqual(t, string(queued.Answer), string(here))
}

// unstaffed is a queue that no worker serves.
type unstaffed struct{}

func (unstaffed) Run(ctx context.Context, _ string, _ planner.Book, _ [][]byte, _ func(int, []byte)) error {
	<-ctx.Done()
	return ctx.Err()
}
func (unstaffed) Forget(context.Context, string) error { return nil }
func (unstaffed) Workers(context.Context) (int, error) { return 0, nil }

func TestAQuestionWaitsForWorkersAndIsTakenUpAfterARestart(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts...)
	staffed := s.desk.queue
	closeDesk := must(s.AnswerQuestions(t.Context(), unstaffed{}))
	asker, other := s.signedIn("viewer-1", store.Viewer), s.signedIn("viewer-2", store.Viewer)
	for range maxUnderway {
		asker.post("/plans/1/questions", moreWeb).expect(http.StatusSeeOther)
	}
	asker.post("/plans/1/questions", moreWeb).expect(http.StatusTooManyRequests)
	asker.get("/plans/1/questions/1").shows("[data-asking]", "No worker")
	other.post("/plans/1/questions/1/cancel", url.Values{}).expect(http.StatusForbidden)
	asker.post("/plans/1/questions/1/cancel", url.Values{}).expect(http.StatusSeeOther)

	closeDesk()
	defer must(s.AnswerQuestions(t.Context(), staffed))()
	asker.answered(1).shows("#verdict", "cancelled")
	asker.answered(2).shows("#verdict", "30 more replicas of web fit, 20 of them safely")
}

func TestAnAnswerOfTooManyChangesOpensAsANewPlan(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts...)
	b, changes := s.signedIn("editor-1", store.Editor), url.Values{}
	for range maxChanges {
		changes.Add("set", "hosts/h/count=4")
	}
	b.post("/plans/1/questions?"+changes.Encode(), moreWeb).expect(http.StatusSeeOther)
	b.answered(1).shows("#next", "Open as a new plan")
	b.post("/plans/1/questions/1/copy", url.Values{"name": {"Fuller"}}).expect(http.StatusSeeOther)
	expectEqual(t, must(must(s.store.Book(t.Context(), 2, 1)).Plan()).Replicas, 30)
}
