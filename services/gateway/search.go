package gateway

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/search"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const usualHits, maxHits = 20, 100

func (s *server) Search(ctx context.Context, request *docmeshv1.SearchRequest) (*docmeshv1.SearchResponse, error) {
	query, err := search.Parse(request.GetQ())
	if err != nil {
		return nil, invalid("%v", err)
	}
	filter, err := taskFilter(&docmeshv1.TaskFilter{Status: request.GetStatus()})
	if err != nil {
		return nil, err
	}
	after, err := readCursor[store.SearchPlace](request.GetPageToken())
	if err != nil {
		return nil, err
	}
	limit := usualHits
	if request.GetPageSize() > 0 {
		limit = min(int(request.GetPageSize()), maxHits)
	}
	found, err := s.Store.Search(ctx, store.Search{
		Query: query, Statuses: filter.Statuses, BizType: request.GetBizType(), BatchID: request.GetBatchId(),
		Since: timeOf(request.GetSince()), Until: timeOf(request.GetUntil()), After: after, Limit: limit,
	})
	if err != nil {
		return nil, err
	}
	response := &docmeshv1.SearchResponse{Hits: each(found.Hits, hitToWire), Total: int32(found.Ranked), More: found.More, Indexing: found.Indexing}
	if found.Next != nil {
		response.NextPageToken = writeCursor(found.Next)
	}
	return response, nil
}

func hitToWire(hit store.Hit) *docmeshv1.SearchHit {
	return &docmeshv1.SearchHit{
		TaskId: hit.TaskID, FileName: hit.FileName, Status: hit.Status, BizType: hit.BizType, BatchId: hit.BatchID,
		CreatedAt: timestamppb.New(hit.CreatedAt), Page: hit.Page, Score: hit.Score,
		Snippet: hit.Snippet.Text, SnippetStart: int32(hit.Snippet.Start),
		Matches: each(hit.Snippet.Matches, func(span search.Span) *docmeshv1.SearchMatch {
			return &docmeshv1.SearchMatch{Start: int32(span.Start), End: int32(span.End)}
		}),
	}
}
