package queue

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"

	"headroom/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate makes or updates our tables and River's. Only one process may call it at a time.
func migrate[Tx any](ctx context.Context, db *sql.DB, dialect goose.Dialect, driver riverdriver.Driver[Tx], schema string) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	options := []goose.ProviderOption{goose.WithTableName("queue_version")}
	if dialect != goose.DialectPostgres {
		postgresOnly, _ := fs.Glob(files, "*_postgres.sql") // fails only for a bad pattern
		options = append(options, goose.WithExcludeNames(postgresOnly))
	}
	ours, err := goose.NewProvider(dialect, db, files, options...)
	if err != nil {
		return err
	}
	format, err := ours.GetDBVersion(ctx)
	if err == nil {
		err = store.Migrate(ctx, ours, format)
	}
	if err != nil {
		return err
	}
	rivers, err := rivermigrate.New(driver, &rivermigrate.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}
