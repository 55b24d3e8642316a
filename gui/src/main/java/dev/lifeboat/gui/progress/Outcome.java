package dev.lifeboat.gui.progress;

/** What a job that succeeded has to say. */
public record Outcome(String headline, String detail) {
    public Outcome and(String sentence) {
        return new Outcome(headline, detail + "\n" + sentence);
    }
}
