package e2e

import (
	"bufio"
	"errors"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sys/unix"
)

var smallDisk = flag.String("small-disk", "", "an empty folder on a small file system to fill, in place of a limit on the size of files")

// fillDisk leaves the server a little room, and returns the function that gives it more.
func fillDisk(site *server, room int64) (free func()) {
	if *smallDisk != "" {
		filler := filepath.Join(*smallDisk, "filler")
		var disk unix.Statfs_t
		must(0, unix.Statfs(*smallDisk, &disk))
		must(0, os.WriteFile(filler, make([]byte, int64(disk.Bavail)*disk.Bsize-room), 0o600))
		return func() { must(0, os.Remove(filler)) }
	}
	limit := func(size uint64) {
		must(0, unix.Prlimit(site.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(uint64(must(os.Stat(site.db+"-wal")).Size() + room))
	return func() { limit(unix.RLIM_INFINITY) }
}

func TestAFullDiskRefusesSavesClearlyAndLosesNothing(t *testing.T) {
	folder := *smallDisk
	if folder == "" {
		folder = t.TempDir()
	}
	site := newServerIn(t, folder)
	b, l := owner(site), newLedger(site.caller())
	b.open("/plans/1/edit?table=pools")

	free := fillDisk(site, 256<<10)
	refusal, _ := errors.AsType[refused](l.saveUntilRefused())
	if refusal.status != http.StatusInsufficientStorage || !strings.Contains(refusal.body, "disk is full") {
		t.Errorf("a save gave %v", refusal)
	}
	if l.latest() != l.acknowledged || l.acknowledged == 1 {
		t.Errorf("the latest revision is %d, and %d was acknowledged", l.latest(), l.acknowledged)
	}
	l.verify(t, 2)
	free()

	must(0, l.save())
	free = fillDisk(site, 0)
	b.fill(cell("cpu_ratio", 2), "1.1"+kb.Enter)
	b.see("[role=alert]", "disk is full")
	b.await(`(cell) => document.querySelector(cell).value === "1.1"`, cell("cpu_ratio", 2))
	free()

	must(0, l.save())
	site.restart()
	if l.verify(t, 2); l.latest() != l.acknowledged {
		t.Errorf("after a restart the latest revision is %d, want %d", l.latest(), l.acknowledged)
	}
}

func TestASaveIsSyncedBeforeItIsAcknowledged(t *testing.T) {
	site := newServer(t)
	l := newLedger(site.caller())
	traced, trace := &server{t: t}, filepath.Join(t.TempDir(), "trace")
	strace := exec.Command("strace", "-f", "-y", "-o", trace, "-e", "trace=pwrite64,fsync,fdatasync,write", binary, "--addr", "127.0.0.1:0", "--db", site.db)
	strace.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	traced.output = bufio.NewScanner(must(strace.StdoutPipe()))
	must(0, strace.Start())
	func() {
		defer func() { must(0, syscall.Kill(-strace.Process.Pid, syscall.SIGTERM)); _ = strace.Wait() }()
		traced.url, l.site = traced.nextAddress(), traced
		for range 5 {
			must(0, l.save())
		}
	}()

	// Each call becomes a letter: a write to the log, a sync of it, or an answer.
	var calls string
	for _, call := range regexp.MustCompile(`(pwrite64|sync)\(\d+<[^>]*-wal>|"HTTP/1.1 20`).FindAllStringSubmatch(string(must(os.ReadFile(trace))), -1) {
		calls += map[string]string{"pwrite64": "w", "sync": "S", "": "A"}[call[1]]
	}
	if strings.Count(calls, "wSA") != 5 {
		t.Errorf("not every save was written, synced and answered in that order: %s", calls)
	}
}
