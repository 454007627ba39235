package peers

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

const tikaName, pdfiumName = "Tika", "bare PDFium"

// textPeers have OCR turned off, as no file needs it, and so is xberg's cache of results.
func textPeers(o measure.Options) (ofOffice, ofPDF []contender, err error) {
	library, err := native.Find("lib/libpdfium.so")
	if err != nil {
		return nil, nil, err
	}
	xberg := pythonPeer{
		program: "xberg", script: "run_xberg.py", from: install.Xberg, libraries: filepath.Dir(library),
		always: settings{"use_cache": false, "disable_ocr": true},
		tuning: settings{
			"enable_quality_processing": false, "concurrency": settings{"max_threads": 1},
			"pdf_options": settings{"backend": "pdfium", "extract_tables": false, "extract_metadata": false},
		},
	}
	liteparse := pythonPeer{
		program: "liteparse", script: "run_liteparse.py", from: install.LiteParse,
		always: settings{"ocr_enabled": false}, tuning: settings{"output_format": "text", "extract_links": false},
	}
	oxide := pythonPeer{program: "pdf-oxide", script: "run_pdf_oxide.py", from: install.PDFOxide, tuning: settings{"extract_tables": false}}
	bare := pythonPeer{program: pdfiumName, script: "run_pdfium.py", from: install.Python, version: "docmesh's own", always: settings{"library": library}}
	ofOffice = slices.Concat(tika(o), xberg.contenders(o))
	return ofOffice, slices.Concat(ofOffice, liteparse.contenders(o), oxide.contenders(o), bare.contenders(o)[1:]), nil
}

// tika has a thread for each core under both choices, as its server has.
func tika(o measure.Options) []contender {
	const compilerTime = 30 * time.Second
	var compile sync.Once
	var compileErr error
	choose := func(choice, about string, options ...string) contender {
		c := contender{program: tikaName, version: pinned(install.Tika, ""), choice: choice, settings: about, warmUp: compilerTime}
		c.start = func(ctx context.Context, warmUp []file) (session, error) {
			jars, err := o.Cache.Ensure(ctx, install.Tika)
			if err != nil {
				return nil, err
			}
			java, err := o.Cache.Ensure(ctx, install.Java)
			if err != nil {
				return nil, err
			}
			classes, bin := o.Scratch+":"+filepath.Join(jars, "*"), filepath.Join(java, "lib", "jvm", "bin")
			compile.Do(func() {
				compileErr = install.Run(exec.CommandContext(ctx, filepath.Join(bin, "javac"), "-cp", classes, filepath.Join(o.Scratch, "RunTika.java")))
			})
			if compileErr != nil {
				return nil, compileErr
			}
			// PDFBox keeps a list of fonts in the home folder.
			args := slices.Concat([]string{filepath.Join(bin, "java"), "-cp", classes, "-Duser.home=" + o.Scratch}, options, []string{"RunTika"})
			return driver{args: args, replicas: 1, depth: 2 * o.Cores}.start(ctx, o.Scratch, warmUp)
		}
		return c
	}
	return []contender{
		choose(defaults, fmt.Sprintf("one JVM (OpenJDK %s), a thread for each core, warmed for %s", pinned(install.Java, "openjdk"), compilerTime)),
		choose(tuned, "also the parallel collector, a 1 GB heap to start with, the streaming DOCX and PPTX parsers, no PDF bookmarks",
			"-Dtuned=true", "-XX:+UseParallelGC", "-Xms1g"),
	}
}
