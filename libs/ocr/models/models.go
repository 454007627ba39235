// Package models fetches, finds and verifies the PP-OCRv6 model files.
package models

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

// Name identifies the models in results.
const Name = "pp-ocrv6-small"

// ErrMissing reports a folder that holds no complete set of models.
var ErrMissing = errors.New("the PP-OCRv6 models are missing")

// Layout names the way a folder's files are arranged, and so where they came from.
type Layout string

// The layouts that Load accepts.
const (
	// Hub has one folder for each Hugging Face repository.
	Hub Layout = "huggingface"
	// Wheel has the two files of the rapidocr wheel, the dictionary inside the recogniser.
	Wheel Layout = "rapidocr"
)

// layouts lists the detector, the recogniser and, if it is separate, the dictionary.
var layouts = []struct {
	name  Layout
	paths []string
}{
	{Hub, []string{hubFiles[0].path(), hubFiles[1].path(), hubFiles[2].path()}},
	{Wheel, []string{"PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"}},
}

// File describes one model file as it was read.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Set is a detector and a recogniser, in ONNX.
type Set struct {
	Layout Layout
	Files  []File
	// Verified is true if the files match the lock that Pull wrote. A folder filled by hand has none.
	Verified             bool
	Detector, Recogniser []byte
	// Dictionary is nil if the recogniser carries its own.
	Dictionary []string
}

// DefaultDir is where Pull puts the models unless the user names a folder.
func DefaultDir() string {
	cache, _ := os.UserCacheDir() // Without a home, Load reports the models missing.
	return filepath.Join(cache, "docmesh", "models")
}

// Load reads the models in dir and checks them against its lock, if it has one.
func Load(dir string) (*Set, error) {
	for _, layout := range layouts {
		set, err := load(dir, layout.name, layout.paths)
		if !errors.Is(err, fs.ErrNotExist) {
			return set, err
		}
	}
	return nil, fmt.Errorf("%w from %s: run `docmesh models pull`, or set DOCMESH_MODELS_DIR to a folder that holds them",
		ErrMissing, dir)
}

func load(dir string, layout Layout, paths []string) (*Set, error) {
	set := &Set{Layout: layout}
	contents := make([][]byte, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(filepath.Join(dir, path))
		if err != nil {
			return nil, fmt.Errorf("read model: %w", err)
		}
		contents[i] = data
		set.Files = append(set.Files, Describe(path, data))
	}
	set.Detector, set.Recogniser = contents[0], contents[1]
	if layout != Hub {
		return set, nil
	}

	locked, err := readLock(dir)
	if err != nil {
		return nil, err
	}
	set.Verified = len(locked) > 0
	for _, file := range set.Files {
		if set.Verified && locked[file.Path].SHA256 != file.SHA256 {
			return nil, fmt.Errorf("%s does not match %s: run `docmesh models pull` to fetch it again",
				filepath.Join(dir, file.Path), lockName)
		}
	}
	if set.Dictionary, err = parseDictionary(contents[2]); err != nil {
		return nil, fmt.Errorf("read %s: %w", filepath.Join(dir, paths[2]), err)
	}
	return set, nil
}

// Describe hashes the contents of the file at path.
func Describe(path string, data []byte) File {
	sum := sha256.Sum256(data)
	return File{Path: path, Size: int64(len(data)), SHA256: hex.EncodeToString(sum[:])}
}

func parseDictionary(settings []byte) ([]string, error) {
	var parsed struct {
		PostProcess struct {
			Characters []string `yaml:"character_dict"`
		} `yaml:"PostProcess"`
	}
	if err := yaml.Unmarshal(settings, &parsed); err != nil {
		return nil, err
	}
	if len(parsed.PostProcess.Characters) == 0 {
		return nil, errors.New("it has no PostProcess.character_dict: use the recogniser's own inference.yml")
	}
	return parsed.PostProcess.Characters, nil
}
