//go:build unix

// Package pgtest starts a PostgreSQL of a test's own, on loopback.
package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Password is in every server's URL, so that a test can look for it in a log.
const Password = "only-for-this-test"

// Server is stopped and removed when its test ends.
type Server struct {
	URL string

	t        testing.TB
	bin, dir string
	port     int
	owner    *syscall.Credential
}

// Start makes an empty database.
func Start(t testing.TB) *Server {
	s := &Server{t: t}
	s.bin, s.port = s.findPrograms(), s.freePort()
	var err error
	s.dir, err = os.MkdirTemp("", "headroom-postgres") // t.TempDir is closed to other users
	s.check(err)
	t.Cleanup(func() { s.check(os.RemoveAll(s.dir)) })
	if os.Geteuid() == 0 {
		s.handToNobody()
	}
	s.check(os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644))
	s.run("initdb", "--username=headroom", "--auth=scram-sha-256", "--pwfile=password", "--no-sync", "--no-locale", "--encoding=UTF8")
	s.start()
	t.Cleanup(s.stop)
	s.URL = fmt.Sprintf("postgres://headroom:%s@127.0.0.1:%d/postgres?sslmode=disable", Password, s.port)
	return s
}

// Crash stops the server with no chance to write anything, and starts it again.
func (s *Server) Crash() {
	s.stop()
	s.start()
}

func (s *Server) start() {
	s.run("pg_ctl", "start", "--wait", "--log=log", "-o", fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=''", s.port))
}

func (s *Server) stop() { s.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// findPrograms also looks where Debian keeps them, which is not on PATH.
func (s *Server) findPrograms() string {
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		return filepath.Dir(path)
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl") // fails only for a bad pattern
	if len(found) == 0 {
		s.t.Fatal("this test needs PostgreSQL's pg_ctl and initdb; make test installs them")
	}
	return filepath.Dir(found[len(found)-1])
}

func (s *Server) freePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.check(listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// handToNobody is needed because PostgreSQL refuses to run as root.
func (s *Server) handToNobody() {
	nobody, err := user.Lookup("nobody")
	s.check(err)
	uid, err := strconv.Atoi(nobody.Uid)
	s.check(err)
	gid, err := strconv.Atoi(nobody.Gid)
	s.check(err)
	s.check(os.Chown(s.dir, uid, gid))
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (s *Server) run(program string, args ...string) {
	command := exec.Command(filepath.Join(s.bin, program), append([]string{"--pgdata=data"}, args...)...)
	command.Dir, command.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	if out, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // there may be none yet
		s.t.Fatalf("%s: %v\n%s%s", program, err, out, log)
	}
}

func (s *Server) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}
