package msbinary

import (
	"maps"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/metafile"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// drawings are a Word document's floating shapes.
type drawings struct {
	gallery *gallery
	// anchors holds shape ids by position in the text, and shapes the members of each such shape.
	anchors map[int]int
	shapes  map[int][]record
	// textBoxes holds the text that has not been read yet, by shape id.
	textBoxes map[int]span
}

func (w *word) findDrawings() {
	const anchorSize, textBoxSize = 26, 22
	table := w.table(drawingTable)
	w.drawings = drawings{newGallery(w.flow, recordAt(table).body, w.main), map[int]int{}, map[int][]record{}, map[int]span{}}
	// Each drawing follows one byte that names its story.
	for rest := table.From(recordHeader + table.U32(4) + 1); len(rest) > 0; rest = rest.From(recordHeader + rest.U32(4) + 1) {
		for top := range records(recordAt(rest).child(artGroup).body) {
			members := []record{top}
			if top.kind == artGroup {
				members = findAll(top.body, artShape)
			}
			if len(members) > 0 {
				w.shapes[shapeID(members[0])] = members
			}
		}
	}
	for _, in := range []struct{ anchors, story, texts, textStory int }{
		{bodyShapes, bodyStory, bodyTextBoxTexts, textBoxStory},
		{headerShapes, headerStory, headerTextBoxTexts, headerTextBoxStory},
	} {
		anchors, texts := newPlex(w.table(in.anchors), anchorSize), newPlex(w.table(in.texts), textBoxSize)
		for i := range anchors.size {
			w.anchors[w.storyStarts[in.story]+anchors.position(i)] = anchors.entry(i).U32(0)
		}
		// The last entry, and those marked for reuse, belong to no shape.
		for i := range texts.size - 1 {
			if entry := texts.entry(i); entry.U16(8) == 0 {
				w.textBoxes[entry.U32(14)] = w.spanIn(in.textStory, texts, i)
			}
		}
	}
}

func shapeID(shape record) int { return shape.child(artShapeID).body.U32(0) }

// readShapes writes the text boxes that are anchored at a position, and returns what stands for the pictures.
func (w *word) readShapes(position int, shown bool) string {
	members := w.shapes[w.anchors[position]]
	delete(w.shapes, w.anchors[position])
	var inline strings.Builder
	for _, shape := range members {
		text := w.textBoxes[shapeID(shape)]
		delete(w.textBoxes, shapeID(shape))
		if shown {
			w.readStory(text)
			inline.WriteString(w.gallery.inline(shape))
		}
	}
	return inline.String()
}

func (w *word) readUnanchoredTextBoxes() {
	for _, id := range slices.Sorted(maps.Keys(w.textBoxes)) {
		w.readStory(w.textBoxes[id])
	}
}

// inlinePicture reads a PICF, which is followed by a shape and its pictures, or by a bare metafile.
func (w *word) inlinePicture(stored office.Bytes) string {
	const shape, namedShape = 0x64, 0x66
	kind, rest := stored.U16(6), stored.From(stored.U16(4))
	switch {
	case len(rest) == 0:
		return ""
	case kind == namedShape:
		rest = rest.From(1 + rest.U8(0))
	case kind != shape:
		return metafile.Inline(w.flow, rest.Opener())
	}
	return newGallery(w.flow, rest, nil).show(1) + wordArt(recordAt(rest))
}
