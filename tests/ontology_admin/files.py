"""Small vocabularies for the tests."""

PREFIXES = """
@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
FOOD = f"""{PREFIXES}
:food a skos:Concept, <urn:tagvine:Domain> ; skos:prefLabel "Food"@en, "อาหาร"@th ; skos:narrower :rice .
:rice a skos:Concept ; skos:prefLabel "Rice"@en, "ข้าว"@th ; skos:altLabel "paddy"@en ; skos:hiddenLabel "ryce"@en ;
    skos:definition "A grain."@en ; skos:related :curry .
:jasmine a skos:Concept, <urn:tagvine:Barred> ; skos:prefLabel "Jasmine rice"@en ; skos:broader :rice .
:curry a skos:Concept ; skos:prefLabel "Curry"@en ; skos:broader :food ; owl:deprecated true .
"""
OWL_XML = """<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/o" ontologyIRI="http://example.org/o">
  <Prefix name="" IRI="http://example.org/o#"/>
  <Declaration><Class IRI="#Place"/></Declaration>
  <SubClassOf><Class abbreviatedIRI=":Temple"/><Class IRI="#Place"/></SubClassOf>
  <EquivalentClasses><Class IRI="#Wat"/><Class IRI="#Temple"/></EquivalentClasses>
  <EquivalentClasses><Class IRI="#RoyalTemple"/><ObjectIntersectionOf><Class IRI="#Temple"/>
    <ObjectSomeValuesFrom><ObjectProperty IRI="#in"/><Class IRI="#Place"/></ObjectSomeValuesFrom>
  </ObjectIntersectionOf></EquivalentClasses>
  <ClassAssertion><Class IRI="#RoyalTemple"/><NamedIndividual IRI="#Wat_Phra_Kaew"/></ClassAssertion>
  <DataPropertyAssertion><DataProperty IRI="#keyword"/><NamedIndividual IRI="#Wat_Phra_Kaew"/>
    <Literal>Emerald Buddha</Literal></DataPropertyAssertion>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Place</IRI>
    <Literal xml:lang="th">สถานที่</Literal></AnnotationAssertion>
</Ontology>"""
OWL_TURTLE = f"""{PREFIXES}
:Place a owl:Class ; rdfs:label "สถานที่"@th ; rdfs:subClassOf owl:Thing .
:Wat a owl:Class ; owl:equivalentClass :Temple .
:Temple a owl:Class ; rdfs:subClassOf :Place .
:RoyalTemple a owl:Class ; owl:equivalentClass [ owl:intersectionOf ( :Temple [ owl:someValuesFrom :Place ] ) ] .
:Wat_Phra_Kaew a :RoyalTemple ; :keyword "Emerald Buddha" .
"""


def rdf_xml(label, doctype=""):
    return f"""<?xml version="1.0"?>{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
  <skos:Concept rdf:about="http://example.org/a"><skos:prefLabel>{label}</skos:prefLabel></skos:Concept>
</rdf:RDF>"""


def write(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
