package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
)

func (s *Server) showAccount(c echo.Context) error {
	return s.renderAccount(c, http.StatusOK, views.Account{PasswordChanged: c.QueryParam("changed") == "password"})
}

// renderAccount adds the user and their tokens to a page, and draws it.
func (s *Server) renderAccount(c echo.Context, status int, page views.Account) error {
	tokens, err := s.store.Tokens(c.Request().Context(), user(c).ID)
	if err != nil {
		return err
	}
	page.Role, page.HasPassword, page.Now = string(user(c).Role), user(c).HasPassword(), s.store.Now()
	for _, t := range tokens {
		page.Tokens = append(page.Tokens, views.ListedToken(t))
	}
	return s.render(c, status, views.AccountPage(page))
}

func (s *Server) changePassword(c echo.Context) error {
	u, err := s.replacePassword(c, c.FormValue("current"), c.FormValue("password"))
	if err != nil {
		return redraw(err, func(status int, reason string) error {
			return s.renderAccount(c, status, views.Account{PasswordRefusal: reason})
		})
	}
	// The change ended this browser's session too.
	return s.then(c, s.startSession(c, u), "/account?changed=password")
}

func (s *Server) replacePassword(c echo.Context, current, wanted string) (store.User, error) {
	u := user(c)
	if !u.HasPassword() {
		return u, store.ErrNoPassword
	}
	if err := checkNewPassword(wanted); err != nil {
		return u, err
	}
	right, err := s.guessPassword(c, u.Name, current, u.PasswordHash)
	if err != nil {
		return u, err
	}
	if !right {
		return u, refuse(http.StatusUnprocessableEntity, "That is not your current password.", "")
	}
	return s.store.ChangePassword(c.Request().Context(), u, hashPassword(wanted))
}

func (s *Server) createToken(c echo.Context) error {
	days := cmp.Or(c.FormValue("days"), views.TokenDays[0])
	secret, err := s.makeToken(c, c.FormValue("name"), days)
	if err != nil {
		return redraw(err, func(status int, reason string) error {
			return s.renderAccount(c, status, views.Account{TokenRefusal: reason, TypedTokenName: c.FormValue("name"), ChosenTokenDays: days})
		})
	}
	return s.renderAccount(c, http.StatusOK, views.Account{MadeToken: secret})
}

func (s *Server) makeToken(c echo.Context, name, days string) (secret string, err error) {
	if name, err = checkName(name); err != nil {
		return "", err
	}
	count, err := strconv.Atoi(days)
	if err != nil || !slices.Contains(views.TokenDays, days) {
		return "", refuse(http.StatusUnprocessableEntity, "A token cannot last that long.", "Choose from the list.")
	}
	return s.store.CreateToken(c.Request().Context(), user(c).ID, name, time.Duration(count)*24*time.Hour)
}

func (s *Server) revokeToken(c echo.Context) error {
	return s.then(c, s.store.RevokeToken(c.Request().Context(), user(c).ID, idParam(c, "id")), "/account")
}
