package main

import (
	"context"
	"errors"
	"log/slog"
	"runtime"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/ask/trial"
	"headroom/store"
	"headroom/store/queue"
	"headroom/web"
)

// queueFlags are those that a server and its workers share.
type queueFlags struct {
	Queue string `env:"PLANNER_QUEUE" placeholder:"URL" help:"The PostgreSQL database that a server and its workers share, as postgres://user:password@host/database. Prefer the variable: other users of the machine can read flags."`
	Cores *int   `env:"PLANNER_CORES" placeholder:"N" help:"How many of the questions' replays to run at once (one to a core). At 0, a server leaves them all to its workers."`
}

// config takes the function at which replays stand still, or nil.
func (f queueFlags) config(log *slog.Logger, pause func()) (queue.Config, error) {
	config := queue.Config{Engine: sim.Version, Cores: runtime.GOMAXPROCS(0), Work: trial.NewWorker(pause).Work, Log: log}
	if f.Cores != nil {
		config.Cores = *f.Cores
	}
	if config.Cores < 0 || config.Cores > queue.MaxCores {
		return config, usagef("--cores %d is not between 0 and %d", config.Cores, queue.MaxCores)
	}
	return config, nil
}

// open opens a server's end of the queue.
func (f queueFlags) open(ctx context.Context, db *store.Store, log *slog.Logger, dashboard *web.Server) (*queue.Queue, error) {
	config, err := f.config(log, dashboard.Yield)
	work := config.Work
	config.Work = func(ctx context.Context, book planner.Book, task []byte) (result []byte, err error) {
		err = dashboard.WithinMemory(ctx, func(ctx context.Context) error {
			result, err = work(ctx, book, task)
			return err
		})
		return result, err
	}
	switch {
	case err != nil:
		return nil, err
	case f.Queue != "":
		q, err := queue.OpenPostgres(ctx, f.Queue, config)
		return q, blameURL(err)
	case config.Cores == 0:
		return nil, usagef("with --cores 0 and no --queue, nothing would answer questions")
	}
	return queue.OpenSQLite(ctx, db, config)
}

func blameURL(err error) error {
	if errors.Is(err, queue.ErrURL) {
		return usageError{err}
	}
	return err
}

type workerCommand struct {
	queueFlags `embed:""`
}

func (c workerCommand) Run(ctx context.Context) error {
	config, err := c.config(newLog(), nil)
	switch {
	case err != nil:
		return err
	case c.Queue == "":
		return usagef("a worker needs the server's queue, in --queue or PLANNER_QUEUE")
	case config.Cores == 0:
		return usagef("a worker needs at least one core")
	}
	if config.Cores < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(config.Cores) // or its collector and a second question would take the others
	}
	return blameURL(queue.Serve(ctx, c.Queue, config))
}
