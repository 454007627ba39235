package peers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/tests/bench/measure"
)

// point is a point of F1.
const point = 0.01

// keepsUp reports whether a peer is at most a point below docmesh in every language.
func (h *heat) keepsUp(peer *tally) bool {
	return !slices.ContainsFunc(h.languages(), func(language string) bool { return peer.f1[language] < h.ours.f1[language]-point })
}

// lead is by how much a peer is more accurate than docmesh, with each language weighing the same.
func (h *heat) lead(peer *tally) float64 {
	return mean(slices.Collect(maps.Values(peer.f1))) - mean(slices.Collect(maps.Values(h.ours.f1)))
}

// reference is the fastest peer that keeps up in accuracy, or else the most accurate.
func (h *heat) reference() *tally {
	return cmp.Or(fastest(h.peers, h.keepsUp), best(h.peers, all, h.lead))
}

// promotion is the peer that did so well on the sample that it may be the reference on the whole, if there is one.
func promotion(sample, whole *heat) *tally {
	candidate, holder := sample.reference(), whole.reference()
	if candidate == nil || holder == nil {
		return candidate
	}
	faster := candidate.speed()/sample.ours.speed() > holder.speed()/whole.ours.speed()
	if whole.keepsUp(holder) && sample.keepsUp(candidate) && faster ||
		!whole.keepsUp(holder) && (sample.keepsUp(candidate) || sample.lead(candidate) > whole.lead(holder)) {
		return candidate
	}
	return nil
}

func (h *heat) judge(report *measure.Report) {
	const accuracy = "F1 at most half a point below the best peer's"
	reference := h.reference()
	if reference == nil {
		report.Unmeasured("OCR", "twice the fastest peer of like accuracy", "no peer ran")
		return
	}
	aim := "twice the fastest peer within a point of our F1"
	if len(h.languages()) == 0 {
		aim = "twice the fastest peer, of unknown accuracy"
	} else if !h.keepsUp(reference) {
		aim = "twice the most accurate peer, as none is within a point of our F1"
	}
	judgeSpeed(report, "OCR", aim, h.ours, reference, 2)
	if quickest := fastest(h.peers, all); quickest != reference {
		report.Say("Accuracy aside, docmesh reads %s, the fastest peer.", times(h.ours, quickest))
	}
	judgeSpeed(report, "OCR", "four times Tesseract", h.ours, fastest(h.peers, named(tesseractName)), 4)

	if len(h.languages()) == 0 {
		report.Unmeasured("OCR", accuracy, "no manifest gives true texts")
		return
	}
	var figures []string
	met := true
	for _, language := range h.languages() {
		leader := best(h.peers, all, func(r *tally) float64 { return r.f1[language] })
		figures = append(figures, fmt.Sprintf("%s %.3f against %.3f (%s)", language, h.ours.f1[language], leader.f1[language], leader))
		met = met && h.ours.f1[language] >= leader.f1[language]-point/2
	}
	report.Target("OCR", accuracy, strings.Join(figures, "; "), met)
}
