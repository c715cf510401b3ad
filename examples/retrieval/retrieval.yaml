# Indexes three notes in the built-in vector store, and finds the one that answers a question.
#
# It needs an embedding model behind OpenAI's API, declared as the provider "local". With llama.cpp and all-MiniLM-L6-v2:
#
#   llama-server -m all-MiniLM-L6-v2.gguf --embeddings --host 127.0.0.1 --port 8211
#   attacca serve --provider local=chat-completions:http://127.0.0.1:8211
#   attacca apply examples/retrieval
#   attacca start retrieval --input '{"question": "Can I get my money back?"}' --watch
name: retrieval
inputTemplate:
  notes:
    - {id: refunds, text: We refund any purchase within 30 days.}
    - {id: delivery, text: Parcels leave the depot each morning and arrive in two days.}
    - {id: hours, text: The shop opens at nine and closes at six.}
tasks:
  - name: each_note
    taskReferenceName: notes
    type: FOR_EACH
    inputParameters:
      items: ${workflow.input.notes}
    loopOver:
      - name: index_note
        taskReferenceName: index
        type: LLM_INDEX_TEXT
        inputParameters:
          embeddingModelProvider: local
          embeddingModel: all-MiniLM-L6-v2
          index: handbook
          namespace: shop
          docId: ${notes.output.loopItem.id}
          text: ${notes.output.loopItem.text}
  - name: search_notes
    taskReferenceName: search
    type: LLM_SEARCH_INDEX
    inputParameters:
      embeddingModelProvider: local
      embeddingModel: all-MiniLM-L6-v2
      index: handbook
      namespace: shop
      query: ${workflow.input.question}
outputParameters:
  note: ${search.output.result[0].text}
  distance: ${search.output.result[0].score}
