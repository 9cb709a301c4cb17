package words;

import java.util.StringTokenizer;

/** A small text library to measure. */
final class Words {
  private Words() {}

  static int count(String text) {
    return new StringTokenizer(text).countTokens();
  }

  /** Returns the first of the longest words in the text, or "" if it has none. */
  static String longest(String text) {
    String longest = "";
    for (String word : text.split(" ")) {
      if (word.length() > longest.length()) {
        longest = word;
      }
    }
    return longest;
  }
}
