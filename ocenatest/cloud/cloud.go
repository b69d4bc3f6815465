// Package cloud lets a Go test use models on Bedrock, Vertex, Foundry and Azure.
// It links their SDKs, which ocenatest alone does not:
//
//	import _ "ocena/ocenatest/cloud"
package cloud

import _ "ocena/internal/parts/llm/cloud" // it registers itself
