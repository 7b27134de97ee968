package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A process that asks for more memory than its cap dies, and so gives no refusal.
const excessCap = 512 << 20

func capMemory(process *exec.Cmd, bytes uint64) {
	must(0, unix.Prlimit(process.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: bytes}, nil))
}

type cost struct{ cpuSeconds, peakMiB float64 }

// spent is what a process that has ended used.
func spent(process *exec.Cmd) cost {
	state := process.ProcessState
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// ownPeakMiB is that of a process that still runs. Unlike what it reports at its end, this owes nothing to its parent.
func ownPeakMiB(process *exec.Cmd) (peak float64) {
	_, line, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Process.Pid)))), "VmHWM:")
	must(fmt.Sscan(line, &peak))
	return peak / 1024
}

func (x excess) expect(t testing.TB, where string, isRefusal bool, said string) {
	t.Helper()
	if !isRefusal || !regexp.MustCompile(x.says).MatchString(said) {
		t.Errorf("%s did not refuse %s with %q: %.600s", where, x.name, x.says, said)
	}
}

func (x excess) byCommand(t testing.TB, memory uint64) cost {
	folder := t.TempDir()
	args := []string{"import", cmp.Or(x.format, "csv"), "-o", filepath.Join(t.TempDir(), "plan")}
	for name, content := range x.files() {
		args = append(args, filepath.Join(folder, name))
		must(0, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	if x.changes != nil {
		args = []string{"run", folder, "--set", x.changes[0]}
	} else if x.sweep != nil {
		args = []string{"ask", "sweep", folder, "--vary", x.sweep[0], "--vary", x.sweep[1]}
	}
	var said bytes.Buffer
	command := exec.CommandContext(t.Context(), binary, args...)
	command.Stderr = &said
	must(0, command.Start())
	capMemory(command, memory)
	_ = command.Wait() // its exit code is checked next
	x.expect(t, "the command", command.ProcessState.ExitCode() == 2 && !strings.Contains(said.String(), "goroutine "), said.String())
	return spent(command)
}

// visitor reaches a server both through its pages and through its API.
type visitor struct {
	caller
	client *http.Client
	csrf   string
}

var csrfField = regexp.MustCompile(`name="csrf" value="(\w+)"`)

func cappedServer(t testing.TB, memory uint64) visitor {
	site := newServer(t)
	capMemory(site.process, memory)
	v := visitor{client: &http.Client{Jar: must(cookiejar.New(nil))}}
	welcomed, err := v.client.PostForm(site.nextAddress(), url.Values{"name": {"owner"}, "password": {password}})
	must(0, err)
	must(0, welcomed.Body.Close())
	v.caller = site.caller()
	_, page := v.send("GET", "/", "", nil)
	v.csrf = csrfField.FindStringSubmatch(page)[1]
	return v
}

func (v visitor) send(method, path, contentType string, body io.Reader) (status int, text string) {
	request := must(http.NewRequest(method, v.site.url+path, body))
	request.Header = http.Header{"Authorization": {"Bearer " + v.token}, "Content-Type": {contentType}, "Expect": {"100-continue"}}
	response, err := v.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, html.UnescapeString(string(must(io.ReadAll(response.Body))))
}

func (v visitor) upload(path string, x excess) (status int, text string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(0, form.WriteField("csrf", v.csrf))
	must(0, form.WriteField("format", cmp.Or(x.format, "csv")))
	for name, content := range x.files() {
		must(must(form.CreateFormFile("files", name)).Write(content))
	}
	must(0, form.Close())
	if x.chunked {
		return v.send("POST", path, form.FormDataContentType(), io.MultiReader(&body))
	}
	return v.send("POST", path, form.FormDataContentType(), &body)
}

// planFor uploads the files that an excess's changes are for, and gives the plan's path.
func (v visitor) planFor(x excess) string {
	var plan int
	_, saved := v.upload("/api/v1/import", x)
	must(fmt.Sscanf(saved, `{"plan":%d`, &plan))
	return fmt.Sprint("/plans/", plan)
}

func isRefusal(status int) bool {
	return status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity
}

func (x excess) byPage(t testing.TB, v visitor) {
	var status int
	var said string
	switch {
	case x.changes != nil: // the workbench still opens, with the problem in place of results
		status, said = v.send("GET", v.planFor(x)+"/overview?"+url.Values{"set": x.changes}.Encode(), "", nil)
		x.expect(t, "the page", status < http.StatusInternalServerError, said)
		return
	case x.sweep != nil:
		form := url.Values{"csrf": {v.csrf}, "question": {"sweep"}, "with.vary": x.sweep}
		status, said = v.send("POST", v.planFor(x)+"/questions", "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
	default:
		status, said = v.upload("/import", x)
	}
	x.expect(t, "the page", isRefusal(status), said)
}

func (x excess) byAPI(t testing.TB, v visitor) {
	var status int
	var said string
	post := func(path, format string, list []string) {
		status, said = v.send("POST", "/api/v1"+v.planFor(x)+path, "application/json", strings.NewReader(fmt.Sprintf(format, must(json.Marshal(list)))))
	}
	switch {
	case x.changes != nil:
		post("/verdict", `{"changes": %s}`, x.changes)
	case x.sweep != nil:
		post("/questions", `{"question": "sweep", "options": {"vary": %s}}`, x.sweep)
	default:
		status, said = v.upload("/api/v1/import", x)
	}
	x.expect(t, "the API", isRefusal(status), said)
}

func TestEveryLimitIsRefusedEverywhereInLittleMemory(t *testing.T) {
	v := cappedServer(t, excessCap)
	for _, x := range excesses {
		x.byCommand(t, excessCap)
		x.byPage(t, v)
		x.byAPI(t, v)
	}
}

// BenchmarkRefusal gives each refusal a process of its own. A server's figures include starting it and signing in.
func BenchmarkRefusal(b *testing.B) {
	served := func(refuse func(excess, testing.TB, visitor)) func(excess, testing.TB, uint64) cost {
		return func(x excess, t testing.TB, memory uint64) cost {
			v := cappedServer(t, memory)
			refuse(x, t, v)
			refusing, peak := v.site.process, ownPeakMiB(v.site.process)
			v.site.restart()
			return cost{spent(refusing).cpuSeconds, peak}
		}
	}
	ways := []struct {
		name   string
		refuse func(excess, testing.TB, uint64) cost
	}{{"command", excess.byCommand}, {"page", served(excess.byPage)}, {"API", served(excess.byAPI)}}
	for _, x := range slices.Concat(excesses, uploads) {
		for _, way := range ways {
			b.Run(x.name+"/"+way.name, func(b *testing.B) {
				for b.Loop() {
					used := way.refuse(x, b, excessCap)
					b.ReportMetric(used.cpuSeconds, "CPU-s")
					b.ReportMetric(used.peakMiB, "peak-MiB")
					b.ReportMetric(0, "ns/op")
				}
			})
		}
	}
}
