package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Time returns how long work takes. If the rig has a folder for profiles, it also writes those of each
// running role to LABEL/ROLE-*.cpu and .heap in it. The operations port wants a CPU profile's length
// in advance, so each covers a second; `go tool pprof` adds up the files that it is given.
func (s *Shop) Time(ctx context.Context, label string, work func() error) (time.Duration, error) {
	var (
		profiling errgroup.Group
		done      atomic.Bool
	)
	if s.rig.Profiles != "" {
		dir := filepath.Join(s.rig.Profiles, notInName.ReplaceAllString(strings.ToLower(label), "-"))
		for _, role := range s.Roles() {
			profiling.Go(func() error { return role.profile(ctx, dir, &done) })
		}
	}
	took, err := Time(work)
	done.Store(true)
	return took, errors.Join(err, profiling.Wait())
}

// Time returns how long work takes.
func Time(work func() error) (time.Duration, error) {
	started := time.Now()
	err := work()
	return time.Since(started), err
}

func (r *Role) profile(ctx context.Context, dir string, done *atomic.Bool) error {
	save := func(path, extension string) error {
		profile, err := Get(ctx, "http://"+r.Addr+"/debug/pprof/"+path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%d.%s", r.Name, r.PID(), time.Now().UnixMilli(), extension)), profile, 0o600)
	}
	err := os.MkdirAll(dir, 0o750)
	for more := true; more && err == nil; more = !done.Load() {
		err = save("profile?seconds=1", "cpu")
	}
	return errors.Join(err, save("heap", "heap"))
}
