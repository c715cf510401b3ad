package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;

/** What a running function and its worker tell each other: the last checkpoint, and whether to stop. */
final class Progress {
    private static final int MAX_CHECKPOINT_BYTES = 256 << 10;

    private final JsonNode inherited;
    private byte[] saved;
    private byte[] stored;
    private String stopReason;
    private Thread function;

    Progress(JsonNode inherited) {
        this.inherited = inherited;
    }

    void save(Object checkpoint) {
        byte[] json = Json.write(checkpoint, "a checkpoint");
        if (json.length > MAX_CHECKPOINT_BYTES) {
            throw new IllegalArgumentException("the checkpoint holds " + json.length + " bytes, and the limit is " + MAX_CHECKPOINT_BYTES);
        }
        synchronized (this) {
            saved = json;
        }
    }

    synchronized JsonNode last() {
        try {
            return saved == null ? inherited : Json.MAPPER.readTree(saved);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the last checkpoint, or null if the server has it. */
    synchronized byte[] unsent() {
        return saved == stored ? null : saved;
    }

    synchronized void markStored(byte[] checkpoint) {
        stored = checkpoint;
    }

    /** Lets {@link #stop} interrupt this thread, until {@link #leave}. */
    synchronized void enter() {
        checkStopped();
        function = Thread.currentThread();
    }

    synchronized void leave() {
        function = null;
        Thread.interrupted(); // it was meant for the function, and would cut its report short
    }

    synchronized void stop(String reason) {
        if (stopReason == null) {
            stopReason = reason;
            if (function != null) {
                function.interrupt();
            }
        }
    }

    synchronized boolean stopped() {
        return stopReason != null;
    }

    synchronized void checkStopped() {
        if (stopReason != null) {
            throw new CancellationException(stopReason);
        }
    }
}
