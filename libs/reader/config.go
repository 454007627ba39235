package reader

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/cpus"
	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Config sizes a Pool and bounds its jobs.
type Config struct {
	Workers       int            `yaml:"workers"        doc:"Worker processes. The default is one for each processor that the container may use."`
	ParseTimeout  time.Duration  `yaml:"parse_timeout"  doc:"Longest time to parse one file, OCR aside."`
	PageTimeout   time.Duration  `yaml:"page_timeout"   doc:"Longest time to draw and recognise one page."`
	MemoryBytes   int64          `yaml:"memory_bytes"   doc:"Most memory that one worker may hold, in bytes."`
	LowConfidence float32        `yaml:"low_confidence" doc:"A recognised page with a lower confidence, from 0 to 1, is marked."`
	Limits        format.Limits  `yaml:"limits"         doc:"Limits past which a file is refused as too_large."`
	OCR           engines.Config `yaml:"-"`
}

// DefaultConfig suits files up to the default limits.
func DefaultConfig() Config {
	return Config{
		Workers:       cpus.Count(),
		ParseTimeout:  10 * time.Minute,
		PageTimeout:   5 * time.Minute,
		MemoryBytes:   4 << 30,
		LowConfidence: 0.85,
		Limits:        format.DefaultLimits(),
		OCR:           engines.DefaultConfig(),
	}
}

// Validate names the first setting that is out of range.
func (c Config) Validate() error {
	const leastMemory = 64 << 20
	for _, setting := range []struct {
		name     string
		value    any
		valid    bool
		accepted string
	}{
		{"workers", c.Workers, c.Workers > 0, "1 or more"},
		{"parse_timeout", c.ParseTimeout, c.ParseTimeout > 0, "a time such as 10m"},
		{"page_timeout", c.PageTimeout, c.PageTimeout > 0, "a time such as 5m"},
		{"memory_bytes", c.MemoryBytes, c.MemoryBytes >= leastMemory, fmt.Sprint(leastMemory, " or more")},
		{"low_confidence", c.LowConfidence, c.LowConfidence >= 0 && c.LowConfidence <= 1, "0 to 1"},
		{"limits.bytes", c.Limits.Bytes, c.Limits.Bytes > 0, "1 or more"},
		{"limits.pages", c.Limits.Pages, c.Limits.Pages > 0, "1 or more"},
		{"limits.pixels", c.Limits.Pixels, c.Limits.Pixels > 0, "1 or more"},
		{"limits.expansion", c.Limits.Expansion, c.Limits.Expansion > 0, "1 or more"},
		{"limits.text_bytes", c.Limits.TextBytes, c.Limits.TextBytes > 0, "1 or more"},
		{"limits.nesting", c.Limits.Nesting, c.Limits.Nesting >= 0, "0 or more"},
	} {
		if !setting.valid {
			return fmt.Errorf("reader.%s is %v: use %s", setting.name, setting.value, setting.accepted)
		}
	}
	return c.OCR.Validate()
}

// ParserVersion changes whenever Parse could give another result for the same input.
func ParserVersion(config Config) string {
	return digest(codeDigest(), config.Limits, config.MemoryBytes, config.ParseTimeout)
}

// OCRVersion changes whenever Recognise could give another result for the same input and scan.
func OCRVersion(config Config) (string, error) {
	engine, err := engines.Version(config.OCR)
	if err != nil {
		return "", err
	}
	return digest(ParserVersion(config), engine, config.LowConfidence), nil
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:8])
}

// codeDigest covers the program and PDFium, with no number that someone must remember to raise.
var codeDigest = sync.OnceValue(func() string {
	return digestFile(executable()) + digestFile(native.Find("lib/libpdfium.so"))
})

// digestFile gives a file that it cannot read a random digest, so that nobody else's work is reused.
func digestFile(path string, err error) string {
	if err != nil {
		return rand.Text()
	}
	file, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer file.Close()
	if id := buildID(file); id != "" {
		return id
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return rand.Text()
	}
	return string(hash.Sum(nil))
}

// buildID is the linker's digest of a program or library, or "". Making our own takes longer than reading most files.
func buildID(file io.ReaderAt) string {
	// A shorter note holds no digest, but a name that the builder chose.
	const shortest = 24
	program, err := elf.NewFile(file)
	if err != nil {
		return ""
	}
	note := cmp.Or(program.Section(".note.go.buildid"), program.Section(".note.gnu.build-id"))
	if note == nil || note.Size < shortest {
		return ""
	}
	id, _ := note.Data() // It is nil after a failure.
	return string(id)
}
