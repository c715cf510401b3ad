package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets results that are ready at once share an exchange. One is sent at once if a line is free, and none waits for a batch to fill. */
final class Results {
    /** Bounds a batch. A larger result gains nothing by sharing. */
    static final int MAX_BYTES = 200 << 10;

    private static final int MAX_RESULTS = 500;
    /** How many exchanges may be under way before results gather. With two, one is prepared while the other is served. */
    private static final int LINES = 2;
    /** The longest that a result waits for a line, so that a slow exchange holds up no other. */
    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(20);

    private final Sender sender;
    private final Set<Entry> waiting = new LinkedHashSet<>();
    private int sending;

    /** Makes an exchange, and returns its receipts. */
    interface Sender {
        JsonNode send(List<Entry> batch) throws InterruptedException;
    }

    /** An attempt with its result. */
    static final class Entry {
        private final Attempt attempt;
        private final JsonNode result;
        private final int bytes;
        private final CountDownLatch answered = new CountDownLatch(1);
        private boolean stored;

        Entry(Attempt attempt, JsonNode result, int bytes) {
            this.attempt = attempt;
            this.result = result;
            this.bytes = bytes;
        }

        Attempt attempt() {
            return attempt;
        }

        JsonNode result() {
            return result;
        }
    }

    Results(Sender sender) {
        this.sender = sender;
    }

    /** Reports whether the result is now on disk. If not, its own route must be tried, whose refusal is about it alone. */
    boolean share(Entry entry) throws InterruptedException {
        List<Entry> batch = gather(entry);
        if (!batch.isEmpty()) {
            send(batch);
        }
        entry.answered.await();
        return entry.stored;
    }

    /** Returns the batch that this thread must send, which is empty if another has taken its entry along. */
    private synchronized List<Entry> gather(Entry own) throws InterruptedException {
        waiting.add(own);
        long until = System.nanoTime() + PATIENCE;
        for (long left = PATIENCE; left > 0 && sending >= LINES && waiting.contains(own); left = until - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        if (!waiting.remove(own)) {
            return List.of();
        }
        var batch = new ArrayList<>(List.of(own));
        int bytes = own.bytes;
        for (Entry other : waiting) {
            bytes += other.bytes;
            if (bytes > MAX_BYTES || batch.size() == MAX_RESULTS) {
                break;
            }
            batch.add(other);
        }
        batch.forEach(waiting::remove);
        sending++;
        return batch;
    }

    private void send(List<Entry> batch) throws InterruptedException {
        JsonNode receipts = MissingNode.getInstance();
        try {
            receipts = sender.send(batch);
        } finally {
            synchronized (this) {
                sending--;
                notifyAll();
            }
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).stored = receipts.path(i).isObject() && !receipts.path(i).has("error");
                batch.get(i).answered.countDown();
            }
        }
    }
}
