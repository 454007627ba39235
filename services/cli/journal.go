package cli

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/docmesh/docmesh/services/gateway"
)

// journal remembers the batch of a submit command until that has run to its end.
// Nothing else needs remembering: task ids follow from the batch and the files, and the gateway knows which it has.
type journal struct {
	path string
	// fresh is set if nothing of the batch can have been sent.
	fresh bool
	// hint says what to add to the command to resume it, where the batch could not be written down.
	hint string
}

// openJournal chooses the batch, unless the user has: that of the same command if it was interrupted, or else a new one.
func (s *submission) openJournal(paths []string) journal {
	if s.batch != "" {
		return journal{}
	}
	command := []string{s.settings.URL, s.bizType, s.orderKey}
	for _, path := range paths {
		command = append(command, absolute(path))
	}
	state, err := stateDir()
	path := filepath.Join(state, "docmesh", "submissions", gateway.DeriveID(command...))
	if batch, _ := os.ReadFile(path); err == nil && len(batch) > 0 {
		s.batch = string(batch)
		s.note("Resuming batch %s.", s.batch)
		return journal{path: path}
	}
	s.batch = time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
	if err != nil || os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(s.batch), 0o600) != nil {
		return journal{fresh: true, hint: " with --batch " + s.batch}
	}
	return journal{path: path, fresh: true}
}

func stateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return dir, nil
	}
	return os.UserCacheDir()
}

func (j journal) close() {
	if j.path != "" {
		_ = os.Remove(j.path) // A run beside this one may have removed it.
	}
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
