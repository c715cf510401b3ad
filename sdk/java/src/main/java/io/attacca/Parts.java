package io.attacca;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;

/** The results of a run's shards. Each iterator reads them anew, in pages that are sized by what the last one held. */
final class Parts<S> implements Iterable<S> {
    private static final int FIRST_PAGE = 16;
    private static final int MAX_PAGE = 5000;
    private static final int PAGE_BYTES = 4 << 20;

    private final Api api;
    private final String path;
    private final JavaType type;
    private volatile RuntimeException failure;

    Parts(Api api, TaskContext reduce, String job, JavaType type) {
        this.api = api;
        this.path = "/workflow/" + Api.segment(reduce.runId()) + "/foreach/" + Api.segment(job + "_shards")
                + "?status=COMPLETED&for=" + Api.segment(reduce.taskId());
        this.type = type;
    }

    /** Keeps a reduce that has swallowed a failure from succeeding on some of the results. */
    void checkRead() {
        if (failure != null) {
            throw failure;
        }
    }

    private RuntimeException noted(RuntimeException e) {
        failure = e;
        return e;
    }

    @Override
    public Iterator<S> iterator() {
        return new Pages();
    }

    private final class Pages implements Iterator<S> {
        private Iterator<JsonNode> page = Collections.emptyIterator();
        private int size = FIRST_PAGE;
        private int fetched;
        private int total = Integer.MAX_VALUE;

        @Override
        public boolean hasNext() {
            try {
                if (!page.hasNext() && fetched < total) {
                    fetch();
                }
                return page.hasNext();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw noted(new CancellationException("interrupted while reading the shards' results"));
            } catch (RuntimeException e) {
                throw noted(e);
            }
        }

        private void fetch() throws InterruptedException {
            JsonNode progress = Api.repeating(() -> api.get(path + "&start=" + fetched + "&size=" + size));
            JsonNode batches = progress.path("batches");
            total = progress.required("succeeded").asInt();
            if (batches.isEmpty() && fetched < total) {
                throw new IllegalStateException("the server lists " + fetched + " of the " + total + " shards that succeeded");
            }
            int largest = 1;
            for (JsonNode batch : batches) {
                largest = Math.max(largest, Json.write(batch, "a shard").length);
            }
            size = Math.max(1, Math.min(PAGE_BYTES / largest, MAX_PAGE));
            fetched += batches.size();
            page = batches.iterator();
        }

        @Override
        public S next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            JsonNode batch = page.next();
            try {
                return Json.read(batch.path("output").path("result"), type, "the result of shard " + batch.path("index"));
            } catch (RuntimeException e) {
                throw noted(e);
            }
        }
    }
}
