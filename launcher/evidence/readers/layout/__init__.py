"""From words that stand somewhere on a page to text in the order that a person reads it.

words      a word, and a ruled line, with their places
segments   words that belong together on a line, and the white channels that part them
columns    the order of the columns of a page
tables     the cells and rows within one column
furniture  headers, footers and footnotes
pages      writes it all into a draft
"""
