package web

import "net/http"

// redraw has a form drawn again with the reason that it was refused. A failure of the server's own
// is returned instead, to be logged.
func redraw(err error, draw func(status int, reason string) error) error {
	r := explain(err)
	if r.status >= http.StatusInternalServerError {
		return err
	}
	return draw(r.status, r.Error())
}
