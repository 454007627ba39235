// Package picture reads image files, every page of which goes to OCR.
package picture

import (
	"bufio"
	"errors"
	"image"
	"image/gif"
	_ "image/jpeg" // Other packages measure pictures with image.DecodeConfig.
	"image/png"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// The picture formats. An animated GIF or PNG is read by its first frame.
var (
	PNG  = newFormat("png", standard(png.DecodeConfig, png.Decode), "image/png", "image/vnd.mozilla.apng", "image/apng")
	JPEG = newFormat("jpeg", jpegFrames, "image/jpeg")
	TIFF = newFormat("tiff", tiffFrames, "image/tiff")
	BMP  = newFormat("bmp", standard(bmp.DecodeConfig, bmp.Decode), "image/bmp")
	WebP = newFormat("webp", webpFrames, "image/webp")
	GIF  = newFormat("gif", standard(gif.DecodeConfig, gif.Decode), "image/gif")
)

// frame is a page as its header describes it.
type frame struct {
	size image.Point
	// orientation is the EXIF value, and tallness is the height of a pixel over its width. Zero means plain.
	orientation int
	tallness    float64
	// decode may return the size that is wanted, if that costs it nothing.
	decode func(wanted image.Point) (image.Image, error)
}

func newFormat(name string, list func(format.File) ([]frame, error), mime ...string) format.Format {
	checked := func(file format.File) ([]frame, error) {
		frames, err := list(file)
		for _, f := range frames {
			if f.size.X <= 0 || f.size.Y <= 0 {
				return nil, errors.New("the picture has no size")
			}
			if int64(f.size.X) > file.Limits.Pixels/int64(f.size.Y) {
				return nil, TooManyPixels(file.Limits)
			}
		}
		return frames, named(err)
	}
	return format.Format{
		Name: name,
		MIME: mime,
		Parse: func(file format.File, out format.Output) error {
			frames, err := checked(file)
			for index := 0; err == nil && index < len(frames); index++ {
				err = out.Scanned(index)
			}
			return err
		},
		Render: func(file format.File, indexes []int, yield func(format.Raster) error) error {
			frames, err := checked(file)
			if err != nil {
				return err
			}
			for _, index := range indexes {
				if index < 0 || index >= len(frames) {
					return errors.New("the picture has no such page")
				}
				drawn, err := frames[index].draw()
				if err != nil {
					return named(err)
				}
				if err := yield(format.Raster{Image: drawn}); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func standard(measure func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error)) func(format.File) ([]frame, error) {
	return func(file format.File) ([]frame, error) {
		config, err := measure(fromStart(file))
		if err != nil {
			return nil, err
		}
		return []frame{{
			size:   image.Pt(config.Width, config.Height),
			decode: func(image.Point) (image.Image, error) { return decode(fromStart(file)) },
		}}, nil
	}
}

// webpFrames refuses an animation, which the library would call damaged.
func webpFrames(file format.File) ([]frame, error) {
	const chunkAt, flagsAt, animated = 12, 20, 2
	if head, err := fromStart(file).Peek(flagsAt + 1); err == nil && string(head[chunkAt:chunkAt+4]) == "VP8X" && head[flagsAt]&animated != 0 {
		return nil, fault.New(fault.Unsupported, "the picture is an animated WebP; save the frame that has the text as PNG")
	}
	return standard(webp.DecodeConfig, webp.Decode)(file)
}

func fromStart(file format.File) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 32<<10)
}

var (
	errCutShort = errors.New("the picture ends too soon")
	errVariant  = errors.New("the picture uses a rare part of its format")
)

func named(err error) error {
	switch {
	case errors.Is(err, errCutShort), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.New(fault.Corrupt, "the picture is cut short, as after a broken download or upload; get the whole file and send it again")
	case errors.Is(err, errVariant), errors.Is(err, bmp.ErrUnsupported):
		return fault.New(fault.Unsupported, "the picture uses a compression or a colour layout that docmesh does not read; save it as PNG or as an ordinary JPEG")
	default:
		return err
	}
}

// TooManyPixels refuses a file for a picture past the limit.
func TooManyPixels(limits format.Limits) error {
	return format.PastLimit("holds a picture of more than %d pixels", limits.Pixels, "pixels")
}
