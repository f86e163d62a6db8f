cpdef bint has_replaced_tokenize(words) except -1
