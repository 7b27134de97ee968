package web

import (
	"net/http"
	"net/url"
	"testing"

	"headroom/store"
)

func TestAForecastNamesARevisionByItsNumber(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts...)
	b := s.signedIn("viewer-1", store.Viewer)
	asked := url.Values{"question": {"forecast"}, "with.earlier": {"2"}, "with.growth": {"100%/month"}, "with.elapsed": {"730h30m"}}
	b.post("/plans/1/questions", asked).expect(http.StatusUnprocessableEntity).shows("#ask-forecast", "revision")
	asked.Set("with.earlier", "1")
	b.post("/plans/1/questions?set=workloads/web/replicas=30", asked).expect(http.StatusSeeOther)
	b.answered(1).shows("#verdict", "wants 15 cores at its peak, 50% more than forecast")
}
