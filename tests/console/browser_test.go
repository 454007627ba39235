package console

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/pipetest"
)

// browser is a tab of a headless Chromium, and what it has seen.
type browser struct {
	ctx       context.Context // It is how chromedp names a tab.
	downloads string

	mu       sync.Mutex
	requests []string
	// complaints are uncaught exceptions, and what the browser refused to run or load.
	complaints []string
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	cache, err := install.UserCache(os.Stderr)
	require.NoError(t, err)
	program, err := cache.Browser(t.Context())
	require.NoError(t, err)
	b := &browser{downloads: t.TempDir()}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(pipetest.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		// No name resolves, so the browser's own services stay on this machine too.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Endless animations would keep a processor busy.
		chromedp.Flag("force-prefers-reduced-motion", true))...)
	t.Cleanup(stopBrowser)
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.note))
	t.Cleanup(closeTab)
	b.ctx = tab
	b.do(t, chromedp.EmulateViewport(1440, 860))
	_, err = chromedp.CallBrowser(tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
	})
	require.NoError(t, err)
	return b
}

func (b *browser) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL)
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error())
	case *log.EventEntryAdded:
		if event.Entry.Source == "security" {
			b.complaints = append(b.complaints, event.Entry.Text)
		}
	}
}

func (b *browser) seen() (requests, complaints []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests, b.complaints
}

func (b *browser) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	require.NoError(t, chromedp.Do(b.ctx, steps...))
}

func run[T any](t *testing.T, b *browser, action chromedp.Action[T]) T {
	t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	require.NoError(t, err)
	return value
}

// await waits for an element that matches the selector and contains the text, and then evaluates an expression on it.
func await[T any](t *testing.T, b *browser, selector, text, expression string) T {
	t.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.textContent.includes(%q)).slice(0, 1).map(e => %s)`, selector, text, expression)
	for deadline := time.Now().Add(pipetest.Patience); ; time.Sleep(50 * time.Millisecond) {
		// A page that is being replaced gives an error.
		found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]T](script))
		if len(found) > 0 {
			return found[0]
		}
		if _, complaints := b.seen(); len(complaints) > 0 || time.Now().After(deadline) {
			require.Failf(t, "not on the page", "%s with %q (%v)\n%s\n%s", selector, text, err,
				strings.Join(complaints, "\n"), run(t, b, chromedp.Evaluate[string](`document.body.innerText`)))
		}
	}
}

// see returns the whole text of the element that it waited for.
func (b *browser) see(t *testing.T, selector, text string) string {
	t.Helper()
	return await[string](t, b, selector, text, `e.textContent`)
}

func (b *browser) click(t *testing.T, selector, text string) {
	t.Helper()
	await[bool](t, b, selector, text, `(e.click(), true)`)
}

func (b *browser) count(t *testing.T, selector string) int {
	t.Helper()
	return run(t, b, chromedp.Evaluate[int](fmt.Sprintf(`document.querySelectorAll(%q).length`, selector)))
}

// press sends a key as a keyboard does: a page that takes it as a shortcut gets no character.
func (b *browser) press(t *testing.T, key string) {
	t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key})
	require.NoError(t, err)
}

// enter types into whatever has the focus, and presses Enter.
func (b *browser) enter(t *testing.T, text string) {
	t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(t, err)
	b.do(t, chromedp.KeyEvent(kb.Enter))
}

func (b *browser) fill(t *testing.T, selector, text string) {
	t.Helper()
	await[bool](t, b, selector, "", `(e.focus(), e.select(), true)`)
	b.enter(t, text)
}

// drop drags files and folders from the desktop onto the page.
func (b *browser) drop(t *testing.T, paths ...string) {
	t.Helper()
	const copying = 1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: copying}
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		run(t, b, func(ctx context.Context, target *chromedp.Target) (cdp.Empty, error) {
			return cdp.Call(ctx, target, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 700, Y: 300, Data: data})
		})
	}
}

// screenshot saves the window in the folder that DOCMESH_TEST_SCREENSHOTS names, if any.
func (b *browser) screenshot(t *testing.T, name string) {
	t.Helper()
	if folder := os.Getenv("DOCMESH_TEST_SCREENSHOTS"); folder != "" {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".png"), run(t, b, chromedp.CaptureScreenshot()), 0o600))
	}
}
