package main

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

type machine struct {
	Processor   string  `json:"processor"`
	Cores       int     `json:"cores"`
	Go          string  `json:"go"`
	FsyncMillis float64 `json:"fsyncMillis"`
}

var modelName = regexp.MustCompile(`model name\s*: (.+)`)

func describeMachine(scratch string) (machine, error) {
	m := machine{Processor: runtime.GOARCH, Cores: runtime.NumCPU(), Go: runtime.Version()}
	processors, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return m, err
	}
	if match := modelName.FindSubmatch(processors); match != nil {
		m.Processor = string(match[1])
	}
	m.FsyncMillis, err = fsyncMillis(scratch)
	return m, err
}

// fsyncMillis is the median time to append a page to a file and flush it, which is what a commit waits for.
func fsyncMillis(dir string) (float64, error) {
	file, err := os.CreateTemp(dir, "fsync")
	if err != nil {
		return 0, err
	}
	defer file.Close()
	page, times := make([]byte, 4096), make([]float64, 201)
	for i := range times {
		began := time.Now()
		if _, err := file.Write(page); err != nil {
			return 0, err
		}
		if err := file.Sync(); err != nil {
			return 0, err
		}
		times[i] = 1000 * time.Since(began).Seconds()
	}
	return median(times), nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
