package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/planner/importer/kubernetes"
	"headroom/planner/live"
)

// fetcher asks a server for the files that the user would otherwise have saved from it.
type fetcher func(ctx context.Context, client *live.Client, c importCommand, progress *progress) ([]csvio.File, error)

// fetchers holds the formats that --url can fetch, by name.
var fetchers = map[string]fetcher{"yarn": fetchYARN, "prometheus": fetchPrometheus}

// liveFlags take secrets from files, since other users of a machine can read a command's arguments.
type liveFlags struct {
	URL          string        `help:"The server to ask, in place of files."`
	TokenFile    string        `placeholder:"FILE" help:"A file that holds a bearer token."`
	User         string        `help:"The user, for basic authentication."`
	PasswordFile string        `placeholder:"FILE" help:"A file that holds the user's password."`
	CAFile       string        `name:"ca-file" placeholder:"FILE" help:"The certificates, in PEM, to trust in place of the system's."`
	Timeout      time.Duration `default:"2m" help:"How long to wait for each reply."`
}

var errNoTimeout = usagef("--timeout must be more than 0, such as 30s")

// files reads the files that the command names, or fetches them.
func (c importCommand) files(ctx context.Context, format *importer.Format, progress *progress) ([]csvio.File, error) {
	fetch := fetchers[format.Name]
	switch {
	case c.Live.URL == "" && len(c.Files) == 0 && fetch != nil:
		return nil, usagef("name the files to import, or a server with --url")
	case len(c.Files) == 0 && format.Name == kubernetes.Format.Name:
		return nil, usagef("name the files to import, - for standard input, or a cluster with --kubeconfig")
	case c.Live.URL == "" && len(c.Files) == 0:
		return nil, usagef("name the files to import")
	case c.Live.URL == "":
		return filesFor(format, progress, c.Files)
	case fetch == nil:
		return nil, usagef("--url works with %s; %s needs files", strings.Join(slices.Sorted(maps.Keys(fetchers)), " and "), format.Name)
	case len(c.Files) > 0:
		return nil, usagef("give files or --url, but not both")
	}
	client, err := c.Live.client()
	if err != nil {
		return nil, usageError{err}
	}
	return fetch(ctx, client, c, progress)
}

func (f liveFlags) client() (_ *live.Client, err error) {
	server := live.Server{URL: f.URL, User: f.User, Timeout: f.Timeout}
	if f.Timeout <= 0 {
		return nil, errNoTimeout
	}
	if server.Token, err = secretIn("--token-file", f.TokenFile); err != nil {
		return nil, err
	}
	if server.Password, err = secretIn("--password-file", f.PasswordFile); err != nil {
		return nil, err
	}
	if f.CAFile != "" {
		if server.Authority, err = os.ReadFile(f.CAFile); err != nil {
			return nil, err
		}
	}
	return live.New(server)
}

func secretIn(flag, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := os.ReadFile(path)
	secret := strings.TrimRight(string(data), "\r\n")
	if err != nil || secret == "" {
		// The path is not quoted, in case the secret itself was typed there.
		return "", usagef("%s must name a file that can be read and is not empty", flag)
	}
	return secret, nil
}
