package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"headroom/planner/csvio"
	"headroom/static"
	"headroom/store"
	"headroom/views"
)

// route is one page or action, and the least role that may use it.
type route struct {
	method, path string
	role         store.Role
	handle       echo.HandlerFunc
}

// anyone marks a route that needs no account. It shows no data, or checks a secret of its own.
const anyone store.Role = ""

const get, post = http.MethodGet, http.MethodPost

func (s *Server) routes() []route {
	routes := []route{
		{get, "/static/*", anyone, middleware.Gzip()(serveAsset)},
		{get, healthPath, anyone, s.showHealth},
		{get, metricsPath, anyone, s.showMetrics},
		{get, "/signin", anyone, s.showSignIn},
		{post, "/signin", anyone, s.signIn},
		{get, "/welcome/:secret", anyone, s.showWelcome},
		{post, "/welcome/:secret", anyone, s.acceptInvitation},
		{post, "/signout", store.Viewer, s.signOut},
		{get, "/s/:secret", anyone, s.showShared(views.Answer)},

		{get, "/", store.Viewer, s.listPlans},
		{post, "/plans", store.Editor, s.createPlan},
		{get, "/import", store.Editor, s.showImport},
		{post, "/import", store.Editor, s.importFiles},
		{get, "/plans/:plan", store.Viewer, s.showBench(views.Overview)},
		{get, "/plans/:plan/export", store.Viewer, s.exportPlan},
		{post, "/plans/:plan/copy", store.Editor, s.copyPlan},
		{post, "/plans/:plan/rename", store.Editor, s.renamePlan},
		{post, "/plans/:plan/delete", store.Editor, s.deletePlan},
		{post, "/plans/:plan/undelete", store.Editor, s.undeletePlan},
		{get, "/plans/:plan/import", store.Editor, s.showImport},
		{post, "/plans/:plan/import", store.Editor, s.importFiles},

		{get, "/plans/:plan/edit", store.Viewer, s.showGrid},
		{post, "/plans/:plan/edit", store.Editor, s.saveGrid},
		{get, "/plans/:plan/prices", store.Viewer, s.showPrices},
		{post, "/plans/:plan/prices", store.Editor, s.savePrices},
		{get, "/plans/:plan/history", store.Viewer, s.showHistory},
		{post, "/plans/:plan/restore", store.Editor, s.restoreRevision},

		{post, "/plans/:plan/apply", store.Editor, s.applyWhatIf},
		{post, "/plans/:plan/what-ifs", store.Editor, s.nameWhatIf},
		{post, "/plans/:plan/what-ifs/:id/delete", store.Editor, s.forgetWhatIf},
		{get, "/plans/:plan/compare", store.Viewer, s.showComparison},
		{post, "/plans/:plan/compare/links", store.Editor, s.shareComparison},
		{get, "/plans/:plan/links", store.Viewer, s.listLinks},
		{post, "/plans/:plan/links", store.Editor, s.createLink},
		{post, "/plans/:plan/links/:id/revoke", store.Editor, s.revokeLink},
	}
	routes = slices.Concat(routes, s.peopleRoutes(), s.clusterRoutes(), s.questionRoutes())
	for _, tab := range views.ResultTabs {
		routes = append(routes, route{get, "/plans/:plan/" + string(tab), store.Viewer, s.showBench(tab)}, route{get, "/s/:secret/" + string(tab), anyone, s.showShared(tab)})
	}
	return routes
}

// bodyLimit is the most bytes that a request may send.
func (r route) bodyLimit() int64 {
	switch {
	case r.role == anyone:
		return 64 << 10
	case strings.HasSuffix(strings.TrimSuffix(r.path, "/preview"), "/import"):
		return csvio.MaxUploadBytes + 1<<20 // with room for the form around the files
	}
	return 10 << 20
}

func serveAsset(c echo.Context) error {
	c.Response().Header().Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
	return echo.StaticDirectoryHandler(static.Files, false)(c)
}
