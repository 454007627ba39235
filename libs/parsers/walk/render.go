package walk

import (
	"errors"
	"io"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Drawn is the outcome of one scan.
type Drawn struct {
	// Position is the scan's place in the list given to Render.
	Position int
	// Raster is valid until yield returns.
	Raster format.Raster
	// Failure is set instead of Raster for an embedded picture or page that cannot be drawn.
	Failure *fault.Error
}

// Render draws the scans that Parse reported for the same bytes, calling yield once for each, in
// no stated order. It fails if a page of the file itself cannot be drawn, or with yield's error.
func (r Registry) Render(file format.File, scans []document.Scan, yield func(Drawn) error) error {
	w := &render{walk: walk{registry: r, limits: file.Limits}, scans: scans, yield: yield, done: make([]bool, len(scans))}
	positions := make([]int, len(scans))
	for i := range positions {
		positions[i] = i
	}
	file.SectionReader = w.watch(file, file.Size())
	err := w.descend(file, 0, positions)
	if w.stopped != nil {
		return w.stopped
	}
	return err
}

// render is a walk that opens only the embedded files on the way to some scans.
type render struct {
	walk
	scans []document.Scan
	done  []bool
	yield func(Drawn) error
}

var (
	errNoSuchScan = errors.New("the file has no such scan")
	errFoundAll   = errors.New("every wanted file was found")
)

// descend draws the scans at positions, whose paths all lead through file after depth steps.
func (r *render) descend(file format.File, depth int, positions []int) error {
	found, file, err := r.detect(file)
	if err != nil {
		return err
	}
	var own []int
	search := &search{render: r, depth: depth, wanted: map[int][]int{}}
	for _, position := range positions {
		if path := r.scans[position].Path; len(path) == depth {
			own = append(own, position)
		} else {
			search.wanted[path[depth]] = append(search.wanted[path[depth]], position)
		}
	}
	for len(own) > 0 {
		if own, err = r.draw(found, from(file, 0), own); err != nil {
			if depth == 0 || r.stopped != nil {
				return err
			}
			r.fail(own[:1], err)
			own = own[1:]
		}
	}
	if len(search.wanted) == 0 {
		return r.stopped
	}
	return r.guard(found.Name, func() error {
		err := found.Parse(from(file, 0), search)
		if len(search.wanted) == 0 {
			return nil
		}
		return errors.Join(err, errNoSuchScan)
	})
}

// draw yields pages of one file. With an error it returns the positions left, the failed one first.
func (r *render) draw(found format.Format, file format.File, positions []int) ([]int, error) {
	indexes := make([]int, len(positions))
	for i, position := range positions {
		indexes[i] = r.scans[position].Index
	}
	err := r.guard(found.Name, func() error {
		if found.Render == nil {
			return errNoSuchScan
		}
		err := found.Render(file, indexes, func(raster format.Raster) error {
			r.report(Drawn{Position: positions[0], Raster: raster})
			positions = positions[1:]
			return r.stopped
		})
		if len(positions) == 0 {
			return nil
		}
		return errors.Join(err, errNoSuchScan)
	})
	return positions, err
}

func (r *render) report(drawn Drawn) {
	if r.stopped == nil && !r.done[drawn.Position] {
		r.done[drawn.Position] = true
		// A panic in yield is no fault of the file, though it passes through the format's guard.
		r.stopped = errors.New("recognition panicked")
		r.stopped = r.yield(drawn)
	}
}

func (r *render) fail(positions []int, err error) {
	for _, position := range positions {
		r.report(Drawn{Position: position, Failure: fault.From(err)})
	}
}

// search parses a file again, to meet its embedded files in the order that gave them their places.
type search struct {
	discard
	render   *render
	depth    int
	embedded int
	// wanted maps an embedded file's place to the positions of the scans inside it.
	wanted map[int][]int
}

func (s *search) Picture(open format.Opener) (string, error) { return "", s.Attachment("", open) }

func (s *search) Attachment(name string, open format.Opener) error {
	place := s.embedded
	s.embedded++
	if positions, ok := s.wanted[place]; ok {
		delete(s.wanted, place)
		err := s.render.unpack(label(name), open, func(file format.File) error {
			return s.render.descend(file, s.depth+1, positions)
		})
		if err != nil {
			s.render.fail(positions, err)
		}
	}
	if len(s.wanted) == 0 {
		return errFoundAll
	}
	return s.render.stopped
}

// discard is an Output that keeps nothing.
type discard struct{}

func (discard) Metadata(document.Metadata)             {}
func (discard) Page(document.Page) error               { return nil }
func (discard) Scanned(int) error                      { return nil }
func (discard) Picture(format.Opener) (string, error)  { return "", nil }
func (discard) Attachment(string, format.Opener) error { return nil }
func (discard) Datum(document.Datum)                   {}
func (discard) DataXML(io.Reader) error                { return nil }
