package store

import "context"

// Ping checks that the database answers. It reads a table, as a bare connection proves nothing of the file.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.IsNew(ctx)
	return err
}
