package terminal

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Progress runs a long job and shows how far it is on standard error: as a bar
// on a terminal, else as a line for each tenth. The job reports from one goroutine at a time.
func (o *Output) Progress(label string, job func(progress func(done, total int64)) error) error {
	if file, ok := o.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		bar := progressbar.NewOptions(100,
			progressbar.OptionSetWriter(file),
			progressbar.OptionSetDescription(clean(label)),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish(),
		)
		defer bar.Clear() //nolint:errcheck // a bar that cannot be drawn is no reason to fail
		return job(func(done, total int64) { _ = bar.Set(percent(done, total)) })
	}
	shownTenth := -1
	return job(func(done, total int64) {
		if now := percent(done, total); now/10 > shownTenth {
			shownTenth = now / 10
			o.Note("%s: %d%%", label, now)
		}
	})
}

func percent(done, total int64) int {
	if total <= 0 {
		return 0
	}
	return int(100 * min(done, total) / total)
}
