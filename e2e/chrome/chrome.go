// Package chrome finds the browser that the tests and the benchmark drive.
package chrome

import (
	"errors"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
)

// Options say how to start it.
func Options() ([]chromedp.ExecAllocatorOption, error) {
	for _, name := range []string{os.Getenv("HEADROOM_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
		if os.Geteuid() == 0 {
			options = append(options, chromedp.NoSandbox) // Chromium refuses to start as root otherwise
		}
		return options, nil
	}
	return nil, errors.New("there is no Chromium on PATH; `make test` installs it, or HEADROOM_CHROMIUM can name it")
}
