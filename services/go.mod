module github.com/docmesh/docmesh/services

go 1.26.0
