package ppocr

import (
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// A line less confident than legible is taken for a picture or a smudge.
	legible = 0.5
	// A line with a character less likely than doubtful gets a second look.
	doubtful = 0.9
	// convincing is the confidence at which no other way of reading a line is tried.
	convincing = 0.9
	// tall is the height over width from which a line may run up or down the page.
	tall = 1.5

	quickStretch = 1.0
)

// glance reads a line quickly.
func (s *scan) glance(line raster.Region) (reading, error) {
	if known, ok := s.glances[line]; ok {
		return known, nil
	}
	read, err := s.quick.read(s.quick.crop(s.page, line, quickStretch))
	s.glances[line] = read
	return read, err
}

// read reads a line along its width.
func (s *scan) read(line raster.Region) (reading, error) {
	read, err := s.glance(line)
	if err != nil || read.weakest >= doubtful {
		return read, err
	}
	return s.careful.read(s.careful.crop(s.page, line, 1))
}

// readAnyWay also reads columns of characters and sideways labels.
func (s *scan) readAnyWay(line raster.Region) (reading, error) {
	if line.Height < tall*line.Width {
		return s.read(line)
	}
	var best reading
	for _, quarters := range []int{1, -1, 0} {
		read, err := s.read(line.Turned(quarters))
		if err != nil {
			return reading{}, err
		}
		if read.merit() > best.merit() {
			best = read
		}
		if best.confidence >= convincing && len(best.places) > 1 {
			break
		}
	}
	return best, nil
}
