# The names that load on first use, spelt out for editors and the manual.
from hdlss.preprocessing.filters import MissingFilter as MissingFilter
from hdlss.preprocessing.filters import QCFilter as QCFilter
from hdlss.preprocessing.imputation import Imputer as Imputer
from hdlss.preprocessing.normalisation import CLR as CLR
from hdlss.preprocessing.normalisation import PQN as PQN
from hdlss.preprocessing.normalisation import LibrarySize as LibrarySize
from hdlss.preprocessing.normalisation import LogTransform as LogTransform
from hdlss.preprocessing.normalisation import MedianNormalizer as MedianNormalizer
from hdlss.preprocessing.spectra import SNV as SNV
from hdlss.preprocessing.spectra import SavitzkyGolay as SavitzkyGolay
